// Code generated from internal/api by `make wire`. DO NOT EDIT.

/** Requests lists the requests that a client can send. */
export interface Requests {
  'tenon/status': [Empty, Status];
  'tenon/settings': [Empty, SettingsReport];
  'tenon/model/test': [Empty, Result];
  'tenon/model/list': [Empty, ModelList];
  'tenon/command/list': [Empty, CommandList];
  'tenon/audit/list': [AuditQuery, AuditList];
  'tenon/debug': [Empty, Resources];
  'tenon/tool/list': [Empty, ToolList];
  'tenon/tool/call': [ToolCall, Result];
  'tenon/run': [RunParams, Omit<Result, 'data'> & { data?: Ran }];
  'tenon/file/find': [FileQuery, FileList];
  'tenon/changeset/list': [Empty, ChangesetList];
  'tenon/changeset/history': [HistoryQuery, ChangesetList];
  'tenon/changeset/get': [ChangesetQuery, Changeset];
  'tenon/changeset/accepted': [ChangesetQuery, FileList];
  'tenon/changeset/file': [FileParams, Sides];
  'tenon/changeset/amend': [FileParams, Result];
  'tenon/changeset/settle': [Choice, Result];
  'tenon/changeset/apply': [Choice, Omit<Result, 'data'> & { data?: Applied }];
  'tenon/changeset/reject': [Choice, Result];
  'tenon/changeset/undo': [UndoParams, Omit<Result, 'data'> & { data?: Applied }];
  'tenon/changeset/restore': [Choice, Result];
  'tenon/changeset/takeBack': [TakeBackParams, Omit<Result, 'data'> & { data?: Applied }];
  'tenon/changeset/redo': [Choice, Sent];
  'tenon/changeset/commitMessage': [Choice, CommitProposal];
  'tenon/changeset/commit': [CommitParams, Omit<Result, 'data'> & { data?: Applied }];
  'tenon/changeset/verify': [VerifyParams, Result];
  'tenon/task/start': [TaskStart, TaskStarted];
  'tenon/task/send': [SendParams, Sent];
  'tenon/task/withdraw': [Sent, Empty];
  'tenon/task/rewind': [TaskParams, Empty];
  'tenon/task/cancel': [TaskParams, Empty];
  'tenon/task/list': [Empty, TaskList];
  'tenon/task/get': [TaskParams, TaskDetail];
}

/** Empty is the params of a method that takes none, and the answer of one that has nothing to say. */
export type Empty = Record<string, never>;

/** Result is the envelope of a tool call or a changeset action. */
export interface Result {
  ok: boolean;
  text: string;
  data?: unknown;
  error?: Fault;
  changeset?: Changeset;
  /** Image is a picture in base64, for a call with asModel that looked at one. */
  image?: number[];
  mediaType?: string;
}

/** Fault classifies a failure. */
export interface Fault {
  kind: string;
  retryable: boolean;
}

/** Remedy is the data of a failure to reach the model. In a JSON-RPC error it is beside kind. */
export interface Remedy {
  /** Fix names what the person can put right, as in a done event. */
  fix?: string;
  /** Advice is the part of the message that says how to, for a client that has no button for it. */
  advice?: string;
}

/** Approval is a question for the person: the params of tenon/approve. */
export interface Approval {
  taskId?: string;
  kind: 'command' | 'plan' | 'continue';
  summary: string;
  /** Detail is the summary without the command. */
  detail?: string;
  /** NeedsPerson marks a question that no flag or setting may answer yes to. */
  needsPerson?: boolean;
  command?: string;
  reason: string;
  where?: 'overlay' | 'copy' | 'network' | 'live';
  cwd?: string;
}

/** Decision is the person's answer to a question. */
export type Decision = 'once' | 'always' | 'deny';

/** Answer is the result of tenon/approve. */
export interface Answer {
  decision: Decision;
}

/** SaveParams is the params of tenon/save, which asks an editor to write buffers to disk as they are. */
export interface SaveParams {
  uris: string[];
}

/** Tested is the verdict on a changeset, in a word. */
export type Tested = 'passed' | 'failed' | 'stale' | 'untested';

/** Changeset is a changeset against the text as it is now. */
export interface Changeset {
  id: string;
  title: string;
  revision: number;
  taskId?: string;
  /** Edit is an LSP WorkspaceEdit. */
  edit: unknown;
  omitted: string[];
  diff: string;
  files: ChangedFile[];
  checks: Check[];
  tested: Tested;
  testCommand?: string;
  canUndo: boolean;
  evidence: Evidence;
  /** CanRestore says that rejected hunks can be made pending again. */
  canRestore: boolean;
  /** Caution, if set, is for the person to read and confirm before they accept. */
  caution?: string;
}

/** Part is something that a client may have left out of a changeset. */
export type Part = 'edit' | 'diff' | 'files' | 'checks' | 'changeset';

/** Detail asks for less than the whole changeset in an answer. */
export interface Detail {
  /** Omit, if given, counts in place of the list in the client's capabilities. */
  omit?: Part[];
  /** Paths, if given, limits files, edit and diff to these files. */
  paths?: string[];
}

/** ChangesetQuery asks for a changeset. */
export interface ChangesetQuery {
  changesetId: string;
  /** Omit, if given, counts in place of the list in the client's capabilities. */
  omit?: Part[];
  /** Paths, if given, limits files, edit and diff to these files. */
  paths?: string[];
}

/** ChangedFile is what is unresolved of one file. */
export interface ChangedFile {
  path: string;
  uri: string;
  from?: string;
  fromUri?: string;
  change: 'modify' | 'create' | 'delete' | 'move';
  hunks: Hunk[];
}

/** Hunk is a run of changed lines, or a change to a whole file. */
export interface Hunk {
  id: string;
  state: 'pending' | 'conflict';
  range: Range;
  oldText: string;
  newText: string;
  currentText?: string;
  symbol?: string;
  /** Note is set for a change to the whole file. */
  note?: string;
  /** Warnings are the messages of the evidence's warnings about this hunk. */
  warnings?: string[];
}

/** Check is one run of a command in the changeset's shadow. */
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

/** Failure is a place that a check's output blames. */
export interface Failure {
  path: string;
  uri: string;
  line: number;
  column?: number;
  message: string;
}

/** ChangesetEntry is a changeset in a list. */
export interface ChangesetEntry {
  id: string;
  title: string;
  taskId?: string;
  tested: Tested;
  files: number;
  hunks: number;
  conflicts: number;
  canUndo: boolean;
  elsewhere: boolean;
  updated: string;
  /** ApplyID names the apply that an undo would take back. */
  applyId?: string;
  canRestore: boolean;
  outcome: Outcome;
  headline: string;
}

/** HistoryQuery asks for the changesets with something to undo. */
export interface HistoryQuery {
  /** Rejected adds those with something to restore, and orders the list by the latest decision. */
  rejected?: boolean;
}

/** ChangesetList is the pending changesets, or the applied ones. */
export interface ChangesetList {
  changesets: ChangesetEntry[];
}

/** Choice picks hunks of a changeset: all of them without hunkIds, none with an empty list. */
export interface Choice {
  changesetId: string;
  hunkIds?: string[];
  /** Revision, if set, is the one that the person reviewed. */
  revision?: number;
  /** Omit, if given, counts in place of the list in the client's capabilities. */
  omit?: Part[];
  /** Paths, if given, limits files, edit and diff to these files. */
  paths?: string[];
}

/** UndoParams names an apply: by default the changeset's latest, and with no changeset the project's latest. */
export interface UndoParams {
  changesetId?: string;
  applyId?: string;
  /** Omit, if given, counts in place of the list in the client's capabilities. */
  omit?: Part[];
  /** Paths, if given, limits files, edit and diff to these files. */
  paths?: string[];
}

/** TakeBackParams names the changeset whose latest accept or reject is to be taken back. Without one it is the project's latest. */
export interface TakeBackParams {
  changesetId?: string;
  /** Omit, if given, counts in place of the list in the client's capabilities. */
  omit?: Part[];
  /** Paths, if given, limits files, edit and diff to these files. */
  paths?: string[];
}

/** CommitProposal is what a commit of the chosen hunks, and of those accepted before, would hold. */
export interface CommitProposal {
  message: string;
  paths: string[];
  /** Caution, if set, names the person's own uncommitted edits that would be committed along with those files. */
  caution?: string;
}

/** CommitParams accepts the chosen hunks, and commits every file that the changeset's accepted hunks changed. */
export interface CommitParams {
  changesetId: string;
  hunkIds?: string[];
  /** Revision, if set, is the one that the person reviewed. */
  revision?: number;
  /** Omit, if given, counts in place of the list in the client's capabilities. */
  omit?: Part[];
  /** Paths, if given, limits files, edit and diff to these files. */
  paths?: string[];
  /** Message is the proposed one by default. */
  message?: string;
}

/** VerifyParams asks for a test of the chosen hunks. */
export interface VerifyParams {
  changesetId: string;
  hunkIds?: string[];
  /** Revision, if set, is the one that the person reviewed. */
  revision?: number;
  /** Omit, if given, counts in place of the list in the client's capabilities. */
  omit?: Part[];
  /** Paths, if given, limits files, edit and diff to these files. */
  paths?: string[];
  command?: string;
  /** Title, if set, renames the changeset first. */
  title?: string;
  /** Final checks as the end of a turn does: it formats first, and doesn't repeat a run that still counts. */
  final?: boolean;
}

/** FileParams names a file of a changeset. Text is for an amend. */
export interface FileParams {
  changesetId: string;
  path: string;
  text?: string;
  /** Base is the proposed text that the person's edit began from. What has changed in the proposal since is kept. */
  base?: string;
  /** Omit, if given, counts in place of the list in the client's capabilities. */
  omit?: Part[];
  /** Paths, if given, limits files, edit and diff to these files. */
  paths?: string[];
}

/** Sides is a file's text without and with the pending hunks. */
export interface Sides {
  current: string;
  proposed: string;
}

/** Applied is the data of an apply or an undo. */
export interface Applied {
  /** ApplyID names the apply that was made, or taken back. */
  applyId?: string;
  /** Commit is the short id of the commit that was made, if one was. */
  commit?: string;
  files: Touched[];
  installs: string[];
  partial: boolean;
}

/** Touched is a file that an apply or an undo changed. */
export interface Touched {
  path: string;
  uri: string;
  open: boolean;
}

/** EventType says which fields of a TaskEvent are set. */
export type EventType = 'prompt' | 'text' | 'thinking' | 'toolCall' | 'toolOutput' | 'toolResult' | 'usage' | 'notice' | 'done' | 'waiting' | 'withdrawn' | 'check';

/** TaskStatus is the state of a task: running, or how its last turn ended. */
export type TaskStatus = 'running' | 'completed' | 'failed' | 'cancelled' | 'limit';

/** TaskEvent is one thing that happened in a task. Its JSON form is both stored and sent to editors. */
export type TaskEvent = { taskId: string; seq: number } & (
  | { type: 'prompt'; text: string; turn: number; promptId?: string; mode?: Mode; model?: string; paths?: string[] }
  | { type: 'text'; delta: string }
  | { type: 'thinking'; delta: string }
  | { type: 'toolCall'; callId: string; name: string; arguments: unknown; paths?: string[]; title: string; activity: string }
  | { type: 'toolOutput'; delta: string; callId: string }
  | { type: 'toolResult'; callId: string; ok: boolean; text: string; kind?: string; title?: string; summary?: string; detail?: string }
  | { type: 'usage'; inputTokens: number; outputTokens: number; cachedTokens?: number; cost?: number; total?: Usage }
  | { type: 'notice'; message: string }
  | { type: 'done'; status: TaskStatus; message: string; turn: number; tested: 'passed' | 'failed' | 'stale' | 'untested'; outcome?: 'passed' | 'no_new_failures' | 'broken' | 'failing' | 'untested' | 'stale'; remark?: string; fix?: 'key' | 'model'; advice?: string }
  | { type: 'waiting'; text: string; promptId: string; paths?: string[] }
  | { type: 'withdrawn'; promptId: string }
  | { type: 'check'; delta?: string; callId: string; ok?: boolean; text?: string; status?: TaskStatus; title?: string; activity?: string; command?: string }
);

/** Usage is what all of a task's model calls have used, those of rewound turns included. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cachedTokens: number;
  /** Cost is in US dollars, for the calls whose price is known. */
  cost?: number;
  /** ContextTokens is how much of the model's Window the conversation fills. */
  contextTokens: number;
  window: number;
}

/** Outcome is how the project's check fares on exactly what an apply would leave. */
export type Outcome = 'passed' | 'no_new_failures' | 'broken' | 'failing' | 'untested' | 'stale';

/** Evidence is the verdict on a changeset, and what it rests on. */
export interface Evidence {
  outcome: Outcome;
  /** Headline is one short line, to be shown as it is. */
  headline: string;
  command?: string;
  /** NewFailures fail with the change, and are not known to fail without it. With the outcome "failing" they have not been compared, so don't call them new. */
  newFailures: Test[];
  knownFailures: Test[];
  /** Fixed failed without the change, and pass with it. */
  fixed: Test[];
  /** Proven are added or edited by the change, fail without the rest of it, and pass with it. */
  proven: Test[];
  warnings: Warning[];
  /** CheckID names the entry of Changeset.checks that decides the outcome, if one does. */
  checkId?: string;
  /** Output is what that run printed of its failures, or the end of its output, if it failed or couldn't run. */
  output?: string;
  /** Detail says what kept tests from running or from being compared, and what to do about it. */
  detail?: string;
  /** Withheld says why the change must not be applied with nobody looking. It is absent if it may be. */
  withheld?: string;
  /** OnlyKnownFailures says that Withheld has no other ground than failures that were there already. */
  onlyKnownFailures?: boolean;
  /** CheckFailed says that a script should see a failure, even where the outcome is "untested". */
  checkFailed?: boolean;
}

/** Test is one test of a run, or a file or package that failed to load. */
export interface Test {
  /** Name is the runner's own name for it. */
  name: string;
  path?: string;
  /** Line counts from 1, in the proposed text. */
  line?: number;
  message?: string;
}

/** WarningKind says what a warning is about. */
export type WarningKind = 'tests_changed' | 'check_changed' | 'narrow' | 'left_behind' | 'flaky';

/** Warning is a reason to trust the outcome less than its word suggests. */
export interface Warning {
  kind: WarningKind;
  message: string;
  path?: string;
  /** HunkIDs are the hunks that it is about, where they are known. */
  hunkIds?: string[];
}

/** Range is LSP's range, in the encoding that was negotiated. */
export interface Range {
  start: Position;
  end: Position;
}

/** Position counts lines and characters from 0. */
export interface Position {
  line: number;
  character: number;
}

/** InputRange is a range as a client sends it. Clients write "the end" as -1 or as a number too large for an integer. */
export interface InputRange {
  start: InputPosition;
  end: InputPosition;
}

/** InputPosition is a position as a client sends it. */
export interface InputPosition {
  line: number;
  character: number;
}

/** Location is a part of a file, or all of it. Its URI may be a data: URI that holds text or an image. */
export interface Location {
  /** Name is what the model is told a data: URI's content is called. */
  name?: string;
  uri: string;
  range?: InputRange;
}

/** SendParams steers a running task, or starts its next turn. A mode or a model stays with the task. */
export interface SendParams {
  taskId: string;
  prompt: string;
  mode?: Mode;
  model?: string;
  context?: Location[];
}

/** Sent names a prompt that has been sent to a task. */
export interface Sent {
  taskId: string;
  promptId: string;
}

/** FileQuery asks for the files whose paths best match what the person has typed. */
export interface FileQuery {
  query: string;
  /** Limit is 20 by default. */
  limit?: number;
}

/** FileList is files of the project, the best match first. */
export interface FileList {
  files: FileName[];
}

/** FileName names a file of the project. */
export interface FileName {
  path: string;
  uri: string;
}

/** RunParams asks for any program to be run in a shadow, as the person's own request. What it writes is staged. */
export interface RunParams {
  args: string[];
  network?: boolean;
  /** Stdio is a Unix socket that passes the program's standard input, output and error to whoever connects. */
  stdio: string;
  /** Own lists the program's own files and folders outside the project, which it may really change. */
  own?: string[];
  /** Unstaged has globs for its stray files in the project. */
  unstaged?: string[];
  /** PassEnv names more variables for it. The check doesn't get them. */
  passEnv?: string[];
}

/** Ran is the data of tenon/run. */
export interface Ran {
  exitCode: number;
}

/** Status describes the server and its project. */
export interface Status {
  version: string;
  protocol: number;
  /** PID is that of the process that holds the project. */
  pid: number;
  root: string;
  model: string;
  shadow: string;
  shadowReason?: string;
  index: IndexStatus;
  stateDir: string;
  problems: string[];
}

/** IndexStatus describes the search index. */
export interface IndexStatus {
  ready: boolean;
  dir: string;
}

/** SettingsReport lists every setting in force. */
export interface SettingsReport {
  file: string;
  settings: Setting[];
  problems: string[];
  /** Check is the project's test command, as set or detected. */
  check?: string;
}

/** Setting describes one key to the person. Value is null where it is unset. */
export interface Setting {
  key: string;
  value: unknown;
  source: string;
}

/** Resources is what the server's process holds. */
export interface Resources {
  goroutines: number;
  heapBytes: number;
}

/** AuditQuery asks for the latest entries of the audit log, or without a limit for all. */
export interface AuditQuery {
  limit?: number;
}

/** AuditList is entries of the audit log, oldest first, and a line for each record that can't be read. */
export interface AuditList {
  entries: unknown;
  problems: string[];
}

/** Mode says what a task's model may do. */
export type Mode = 'edit' | 'ask' | 'plan';

/** TaskStart is the params of tenon/task/start, and the argument of the command that starts a task. */
export interface TaskStart {
  prompt?: string;
  /** Plan is a list of steps, or the text of a plan file. */
  plan?: unknown;
  mode?: Mode;
  /** Model is a name that the configured provider knows. It stays with the task. */
  model?: string;
  context?: Location[];
}

/** TaskStarted names a new task and its changeset. */
export interface TaskStarted {
  taskId: string;
  changesetId: string;
}

/** TaskParams names a task. Prompt is for a send, and Turn for a rewind. */
export interface TaskParams {
  taskId: string;
  prompt?: string;
  turn?: number;
}

/** Task describes a task without its events. */
export interface Task {
  taskId: string;
  changesetId: string;
  title: string;
  status: TaskStatus;
  mode: Mode;
  turns: number;
  updated: string;
  /** Model is the one that the task last used. */
  model?: string;
  usage?: Usage;
  /** Outcome is that of the latest turn, as it ended. */
  outcome?: 'passed' | 'no_new_failures' | 'broken' | 'failing' | 'untested' | 'stale';
  /** Hunks counts those that are unresolved now, and Headline is that of their evidence. */
  hunks: number;
  headline?: string;
  /** Own is set for a running task that ends if this client goes. */
  own: boolean;
}

/** TaskList is the project's tasks. */
export interface TaskList {
  tasks: Task[];
}

/** TaskDetail is a task with its events. */
export interface TaskDetail {
  taskId: string;
  changesetId: string;
  title: string;
  status: TaskStatus;
  mode: Mode;
  turns: number;
  updated: string;
  /** Model is the one that the task last used. */
  model?: string;
  usage?: Usage;
  /** Outcome is that of the latest turn, as it ended. */
  outcome?: 'passed' | 'no_new_failures' | 'broken' | 'failing' | 'untested' | 'stale';
  /** Hunks counts those that are unresolved now, and Headline is that of their evidence. */
  hunks: number;
  headline?: string;
  /** Own is set for a running task that ends if this client goes. */
  own: boolean;
  events: TaskEvent[];
}

/** ModelList is what a task's model can be changed to. The provider may know other names too. */
export interface ModelList {
  /** Current is the model that the settings choose, or "". */
  current: string;
  models: ModelInfo[];
}

/** ModelInfo describes a model. */
export interface ModelInfo {
  name: string;
  window?: number;
  /** InputPrice and OutputPrice are in US dollars for a million tokens. */
  inputPrice?: number;
  outputPrice?: number;
}

/** CommandList is what a prompt can start with after a slash. */
export interface CommandList {
  commands: PromptCommand[];
  skills: PromptCommand[];
  /** Ignored has a sentence for each file, or part of one, that was found and is not used. */
  ignored: string[];
}

/** PromptCommand is a saved prompt or a skill. */
export interface PromptCommand {
  name: string;
  description: string;
  argumentHint?: string;
  /** Source is the path of its file: relative in the project, and otherwise absolute. */
  source: string;
}

/** ToolSpec describes a tool. */
export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: unknown;
  /** Reads is set for a tool that changes nothing. */
  reads?: boolean;
}

/** ToolList is every tool. */
export interface ToolList {
  tools: ToolSpec[];
}

/** ToolCall runs a tool, in a changeset if it names one. */
export interface ToolCall {
  name: string;
  arguments?: unknown;
  changesetId?: string;
  /** AsModel says that a model makes the call. It gets the text that a task's model would, and as in a task, it can't overwrite lines that this client's model has not been shown. */
  asModel?: boolean;
  /** Omit, if given, counts in place of the list in the client's capabilities. */
  omit?: Part[];
  /** Paths, if given, limits files, edit and diff to these files. */
  paths?: string[];
}
