import * as vscode from 'vscode';
import { confirm, inBackground, notify } from '../notify';
import type { Project } from '../project';
import type { Projects } from '../projects';
import type { TaskEvent, TaskStart } from '../protocol';
import { evidenceOf } from '../review/evidence';
import { firstLine, size, statuses } from '../wording';
import type { Approvals } from './approvals';
import { complete, editorSelection, pickFiles } from './attach';
import { Feed } from './feed';
import { findFile } from './links';
import type { Draft, FromPage, PromptFocus, Question, ViewState } from './messages';
import { pickModel } from './models';
import { Page } from './page';
import { QuestionPanel } from './panel';
import { allTasks, changeOf, startTask, type TaskRef } from './start';

const mostEarlier = 8;
const memoryKey = 'shownTask';
const draftsKey = 'drafts';

/** The Task view: one task at a time, or the offer of a new one, and every waiting question. */
export class TaskView implements vscode.Disposable {
  shown: TaskRef | undefined;
  promptFocus: PromptFocus = 'outside';
  readonly page: Page;
  private readonly panel: QuestionPanel;
  private feed: Feed | undefined;
  private starting = Promise.resolve();
  private readonly listeners: vscode.Disposable;
  private readonly shownChanged = new vscode.EventEmitter<void>();
  private readonly promptLeft = new vscode.EventEmitter<void>();
  readonly onDidShow = this.shownChanged.event;
  readonly onDidStopTyping = this.promptLeft.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly projects: Projects,
    private readonly approvals: Approvals,
  ) {
    const receive = (message: FromPage): void => inBackground(() => this.receive(message));
    this.page = new Page(context.extensionUri, receive);
    this.panel = new QuestionPanel(context.extensionUri, receive);
    const [root = '', taskId = ''] = context.workspaceState.get<string[]>(memoryKey, []);
    const project = projects.at(root);
    this.shown = project && { project, taskId };
    this.listeners = vscode.Disposable.from(
      this.page,
      this.panel,
      projects.onDidChange(() => this.postState()),
      projects.onTaskEvent(([from, event]) => this.onEvent(from, event)),
      projects.onDidStart((started) => {
        if (started === this.shown?.project) inBackground(() => this.replay());
      }),
      approvals.onDidChange(() => {
        this.panel.follow(approvals.waiting);
        this.postState();
      }),
      approvals.onDidAsk((id) => this.announceQuestion(id)),
      vscode.window.onDidChangeActiveTextEditor(() => this.postState()),
      vscode.window.onDidChangeTextEditorSelection(() => this.postState()),
    );
  }

  /** The draft of a task that doesn't start waits in the view's box. */
  start(params: TaskStart, draft: Partial<Draft> = { text: params.prompt, mode: params.mode }): Promise<void> {
    const started = this.startAndShow(params, draft);
    this.starting = started.catch(() => undefined);
    return started;
  }

  async show(task: TaskRef | undefined): Promise<void> {
    this.setShown(task);
    await Promise.all([this.replay(), this.page.reveal()]);
  }

  async stop({ project, taskId }: TaskRef): Promise<void> {
    await project.server.request('tenon/task/cancel', { taskId });
  }

  async rewind({ project, taskId }: TaskRef, turn: number): Promise<void> {
    const detail = 'Later turns and the hunks that they proposed are discarded. What you have accepted stays.';
    if (!(await confirm(`Rewind to the end of turn ${turn}?`, detail, 'Rewind'))) return;
    await project.server.request('tenon/task/rewind', { taskId, turn });
    await Promise.all([project.refreshAll(), this.show({ project, taskId })]);
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private get project(): Project | undefined {
    return this.shown?.project ?? this.projects.likely;
  }

  private get questions(): Question[] {
    return this.approvals.waiting.map(({ id, folder, approval }) => ({
      ...approval,
      id,
      asker: this.projects.at(folder.uri.toString())?.task(approval.taskId)?.title ?? folder.name,
    }));
  }

  private setShown(task: TaskRef | undefined): void {
    this.shown = task && { project: task.project, taskId: task.taskId };
    void this.context.workspaceState.update(memoryKey, task && [task.project.folder.uri.toString(), task.taskId]);
    this.shownChanged.fire();
  }

  private async startAndShow(params: TaskStart, draft: Partial<Draft>): Promise<void> {
    let task: TaskRef | undefined;
    try {
      task = await startTask(this.projects, params);
    } finally {
      if (!task) this.page.deliver({ type: 'addToDraft', draft });
      await this.show(task);
    }
  }

  private async replay(): Promise<void> {
    this.feed?.close();
    const feed = (this.feed = new Feed((message) => this.page.post(message)));
    const { shown } = this;
    this.postState();
    feed.begin(shown ? (await shown.project.server.request('tenon/task/get', { taskId: shown.taskId })).events : []);
  }

  private async load(): Promise<void> {
    this.page.post({ type: 'drafts', drafts: this.context.workspaceState.get(draftsKey, {}) });
    this.postState();
    await this.shown?.project.load();
    // The task that the last window showed may be gone.
    if (this.shown && !this.shown.project.task(this.shown.taskId)) this.setShown(undefined);
    await Promise.all([this.replay(), this.projects.load()]);
  }

  private onEvent(project: Project, event: TaskEvent): void {
    if (event.taskId === this.shown?.taskId) this.feed?.add(event);
    if (event.type === 'done') inBackground(() => this.announceEnd({ project, taskId: event.taskId }));
  }

  private announceQuestion(id: number): void {
    const question = this.questions.find((each) => each.id === id);
    if (question?.kind === 'plan' && this.page.visible) this.panel.show(question, true);
    if (!question || this.page.visible) return;
    notify('warning', `Tenon needs your approval. ${firstLine(question.summary, 100)}`, {
      Show: () => this.page.focus('question'),
    });
  }

  /** Tells of a turn that this window began, if it ended out of sight. */
  private async announceEnd(ref: TaskRef): Promise<void> {
    const isOwn = ref.project.task(ref.taskId)?.own ?? false;
    // A quick turn can end before the view that will show it has opened.
    await this.starting;
    if (!isOwn || (ref.taskId === this.shown?.taskId && this.page.visible)) return;
    await ref.project.refreshAll();
    const task = ref.project.task(ref.taskId);
    if (!task || task.status === 'cancelled') return;
    const change = changeOf(ref);
    const outcome = change ? `${size(change.changeset)}. ${evidenceOf(change).headline}` : '';
    notify(
      task.status === 'completed' ? 'info' : 'warning',
      `${statuses[task.status].label}: "${firstLine(task.title)}". ${outcome}`,
      {
        ...(change && { Review: () => runOn(ref, 'tenon.review') }),
        'Show Task': () => this.show(ref),
      },
    );
  }

  private postState(): void {
    const { shown, projects } = this;
    const change = shown && changeOf(shown);
    const evidence = change && evidenceOf(change);
    const editor = vscode.window.activeTextEditor;
    // A new task gets the cursor's line too. A follow-up is seldom about that.
    const isRelevant =
      !shown || (editor?.selection.isEmpty === false && projects.containing(editor.document.uri) === shown.project);
    const state: ViewState = {
      taskId: shown?.taskId,
      task: shown?.project.task(shown.taskId),
      change: change &&
        evidence && {
          size: size(change.changeset),
          outcome: evidence.outcome,
          headline: evidence.headline,
          warnings: evidence.warnings.map(({ message }) => message),
        },
      earlier: allTasks(projects)
        .slice(0, mostEarlier)
        .map((each) => each.task),
      questions: this.questions,
      model: (shown?.project ?? projects.all.find(({ server }) => server.inUse))?.model ?? '',
      selection: isRelevant ? editorSelection(projects) : undefined,
    };
    this.page.post({ type: 'state', state });
  }

  private async receive(message: FromPage): Promise<unknown> {
    const { shown, project } = this;
    const addToDraft = (draft: Partial<Draft>): void =>
      this.page.deliver({ type: 'addToDraft', taskId: shown?.taskId, draft });
    switch (message.type) {
      case 'ready':
        return this.load();
      case 'drafts':
        return this.context.workspaceState.update(draftsKey, message.drafts);
      case 'submit':
        return this.submit(message.taskId, message.draft);
      case 'open':
        return this.show(allTasks(this.projects).find(({ taskId }) => taskId === message.taskId));
      case 'chooseModel':
      case 'changeKey':
        return vscode.commands.executeCommand(`tenon.${message.type}`);
      case 'stop':
        return shown && this.stop(shown);
      case 'rewind':
        return shown && this.rewind(shown, message.turn);
      case 'review':
      case 'showOutput':
        return shown && runOn(shown, `tenon.${message.type}`);
      case 'copy':
        return vscode.env.clipboard.writeText(message.text);
      case 'findFiles':
        return this.findFiles(message.names);
      case 'openFile':
        return this.openFile(message.name, message.line);
      case 'pickFiles':
        addToDraft({ attachments: await pickFiles(project) });
        break;
      case 'pickModel':
        addToDraft({ model: project && (await pickModel(project)) });
        break;
      case 'withdraw':
        await shown?.project.server.request('tenon/task/withdraw', {
          taskId: shown.taskId,
          promptId: message.promptId,
        });
        addToDraft({ text: message.text });
        break;
      case 'complete':
        this.page.post({
          type: 'completions',
          word: message.word,
          completions: project ? await complete(project, message.word) : [],
        });
        break;
      case 'promptFocus':
        this.promptFocus = message.focus;
        if (message.focus !== 'typing') this.promptLeft.fire();
        break;
      case 'enlarge':
        this.questions.filter(({ id }) => id === message.id).forEach((question) => this.panel.show(question, false));
        break;
      case 'warn':
        notify('warning', message.text);
        break;
      case 'answer':
        this.approvals.answer(message.id, message.decision);
    }
    return undefined;
  }

  private async submit(taskId: string | undefined, draft: Draft): Promise<void> {
    const { text: prompt, mode, model, attachments: context } = draft;
    const project = this.projects.all.find((each) => each.task(taskId)) ?? this.shown?.project;
    if (!taskId || !project) return this.start({ prompt, mode, model, context }, draft);
    try {
      await project.server.request('tenon/task/send', { taskId, prompt, mode, model, context });
    } catch (error) {
      this.page.deliver({ type: 'addToDraft', taskId, draft });
      throw error;
    }
  }

  private async findFile(name: string, line?: number): Promise<vscode.Uri | undefined> {
    const { shown } = this;
    return shown && findFile(shown.project, changeOf(shown)?.changeset, name, line);
  }

  private async findFiles(names: string[]): Promise<void> {
    await this.shown?.project.refresh();
    const found = await Promise.all(names.map((name) => this.findFile(name)));
    this.page.post({ type: 'filesFound', names: names.filter((_, at) => found[at]) });
  }

  private async openFile(name: string, line?: number): Promise<void> {
    const uri = await this.findFile(name, line);
    if (uri) await vscode.commands.executeCommand('vscode.open', uri);
    else notify('info', `${name} is no longer there.`);
  }
}

async function runOn(task: TaskRef, command: string): Promise<void> {
  const change = changeOf(task);
  if (change) await vscode.commands.executeCommand(command, change);
}
