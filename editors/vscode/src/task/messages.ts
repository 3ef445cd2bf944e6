// What the extension and the task view's page say to each other.
import type { Approval, Decision, Mode, Task, TaskEvent, Tested } from '../protocol';

export interface Question extends Approval {
  id: number;
  /** The title of the task that asks, or the name of the folder. */
  asker: string;
}

export interface ViewState {
  /** Absent while the view offers a new task. */
  task?: Task;
  change?: { size: string; tested: Tested; testCommand?: string };
  earlier: Task[];
  questions: Question[];
  model: string;
}

export type ToPage =
  | { type: 'state'; state: ViewState }
  | { type: 'transcript'; events: TaskEvent[] }
  | { type: 'events'; events: TaskEvent[] }
  | { type: 'unsent'; prompt: string }
  | { type: 'focus'; on: 'prompt' | 'question' };

export type FromPage =
  | { type: 'ready' | 'stop' | 'review' | 'showOutput' | 'chooseModel' }
  | { type: 'submit'; prompt: string; mode: Mode }
  | { type: 'open'; taskId: string }
  | { type: 'rewind'; turn: number }
  | { type: 'answer'; id: number; decision: Decision };
