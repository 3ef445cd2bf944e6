// The part of docs/protocol.md that the extension uses. The task view imports it too, so it holds types only.

export interface Position { line: number; character: number }
export interface Range { start: Position; end: Position }

export type Tested = 'passed' | 'failed' | 'stale' | 'untested';

export interface Hunk {
  id: string;
  state: 'pending' | 'conflict';
  range: Range;
  oldText: string;
  newText: string;
  currentText?: string;
  symbol?: string;
  note?: string;
}

export interface ChangedFile {
  path: string;
  uri: string;
  from?: string;
  fromUri?: string;
  change: 'modify' | 'create' | 'delete' | 'move';
  hunks: Hunk[];
}

export interface Failure { path: string; uri: string; line: number; column?: number; message: string }

export interface Check {
  id: string;
  command: string;
  exitCode: number;
  current: boolean;
  isTest: boolean;
  summary?: string;
  output: string;
  doubt?: string;
  failures: Failure[];
}

export interface Changeset {
  id: string;
  title: string;
  revision: number;
  taskId?: string;
  files: ChangedFile[];
  checks: Check[];
  tested: Tested;
  testCommand?: string;
  canUndo: boolean;
}

export interface ChangesetEntry { id: string; title: string; hunks: number; elsewhere: boolean }

export interface Result<Data = unknown> {
  ok: boolean;
  text: string;
  data?: Data;
  error?: { kind: string };
  changeset?: Changeset;
}

export interface Applied { files: { path: string; uri: string; open: boolean }[]; partial: boolean }

export interface FoundSymbol { path: string; name: string; kind: string; startLine: number }

export type Mode = 'edit' | 'ask' | 'plan';
export type Ending = 'completed' | 'failed' | 'cancelled' | 'limit';

export interface TaskStart { prompt: string; mode?: Mode; context?: { uri: string; range?: Range }[] }

export interface Task {
  taskId: string;
  changesetId: string;
  title: string;
  status: 'running' | Ending;
  mode: Mode;
  turns: number;
  updated: string;
}

export type TaskEvent = { taskId: string; seq: number } & (
  | { type: 'prompt'; text: string; turn: number }
  | { type: 'text' | 'thinking'; delta: string }
  | { type: 'toolCall'; callId: string; name: string; arguments: unknown }
  | { type: 'toolOutput'; callId: string; delta: string }
  | { type: 'toolResult'; callId: string; ok: boolean; text: string }
  | { type: 'usage'; inputTokens: number; outputTokens: number; cachedTokens?: number }
  | { type: 'notice'; message: string }
  | { type: 'done'; status: Ending; message: string; turn: number; tested: Tested }
);

export interface Approval {
  kind: 'command' | 'plan' | 'continue';
  summary: string;
  reason: string;
  taskId?: string;
  command?: string;
  where?: 'overlay' | 'copy' | 'network' | 'live';
  cwd?: string;
}

export type Decision = 'once' | 'always' | 'deny';

export interface Status { version: string; protocol: number; model: string; shadow: string }

interface HunkChoice { changesetId: string; hunkIds?: string[] }
type Empty = Record<string, never>;

/** Each request's params and answer. */
export interface Requests {
  'tenon/status': [Empty, Status];
  'tenon/model/test': [Empty, Result];
  'tenon/tool/call': [{ name: 'find_symbol'; arguments: object }, Result<{ symbols: FoundSymbol[] }>];
  'tenon/changeset/list': [Empty, { changesets: ChangesetEntry[] }];
  'tenon/changeset/history': [Empty, { changesets: ChangesetEntry[] }];
  'tenon/changeset/get': [{ changesetId: string }, Changeset];
  'tenon/changeset/file': [{ changesetId: string; path: string }, { current: string; proposed: string }];
  'tenon/changeset/amend': [{ changesetId: string; path: string; text: string }, Result];
  'tenon/changeset/settle': [HunkChoice, Result];
  'tenon/changeset/apply': [HunkChoice & { revision: number }, Result<Applied>];
  'tenon/changeset/reject': [HunkChoice, Result];
  'tenon/changeset/undo': [{ changesetId: string }, Result<Applied>];
  'tenon/changeset/verify': [HunkChoice & { command?: string }, Result];
  'tenon/task/start': [TaskStart, { taskId: string; changesetId: string }];
  'tenon/task/send': [{ taskId: string; prompt: string }, Empty];
  'tenon/task/rewind': [{ taskId: string; turn: number }, Empty];
  'tenon/task/cancel': [{ taskId: string }, Empty];
  'tenon/task/list': [Empty, { tasks: Task[] }];
  'tenon/task/get': [{ taskId: string }, Task & { events: TaskEvent[] }];
}
