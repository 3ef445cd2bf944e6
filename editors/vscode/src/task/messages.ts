// What the extension and its pages say to each other.
import type { Approval, Decision, Location, Mode, Outcome, Task, TaskEvent } from '../protocol';

export interface Question extends Approval {
  id: number;
  /** The title of the task that asks, or the name of the folder. */
  asker: string;
}

/** A file, a selection or an image that goes with a prompt. */
export interface Attachment extends Location {
  name: string;
}

/** What is in the prompt box. A mode or a model is set only if the person chose it. */
export interface Draft {
  text: string;
  attachments: Attachment[];
  mode?: Mode;
  model?: string;
}

/** Something that can finish the word at the cursor. */
export interface Completion {
  text: string;
  label: string;
  description: string;
  attachment?: Attachment;
}

export interface ViewState {
  /** Absent while the view offers a new task. */
  taskId?: string;
  task?: Task;
  change?: { size: string; outcome: Outcome; headline: string; warnings: string[] };
  earlier: Task[];
  questions: Question[];
  model: string;
  /** The editor's selection, which goes with the prompt unless the person takes it off. */
  selection?: Attachment;
}

/** Every draft by its task's id, with '' for a new task's. */
interface Drafts {
  type: 'drafts';
  drafts: Record<string, Draft>;
}

export type ToPage =
  | Drafts
  | { type: 'state'; state: ViewState }
  | { type: 'transcript'; events: TaskEvent[] }
  | { type: 'events'; events: TaskEvent[] }
  | { type: 'addToDraft'; taskId?: string; draft: Partial<Draft> }
  | { type: 'completions'; word: string; completions: Completion[] }
  | { type: 'filesFound'; names: string[] }
  | { type: 'focus'; on: 'prompt' | 'question' };

/** Where the keyboard is: outside the prompt box, in an empty one, or in one with text. */
export type PromptFocus = 'outside' | 'empty' | 'typing';

export type FromPage =
  | Drafts
  | { type: 'ready' | 'stop' | 'review' | 'showOutput' | 'chooseModel' | 'changeKey' | 'pickModel' | 'pickFiles' }
  | { type: 'submit'; taskId?: string; draft: Draft }
  | { type: 'withdraw'; promptId: string; text: string }
  | { type: 'complete'; word: string }
  | { type: 'promptFocus'; focus: PromptFocus }
  | { type: 'findFiles'; names: string[] }
  | { type: 'openFile'; name: string; line?: number }
  | { type: 'copy' | 'warn'; text: string }
  | { type: 'open'; taskId: string }
  | { type: 'rewind'; turn: number }
  | { type: 'enlarge'; id: number }
  | { type: 'answer'; id: number; decision: Decision };
