import * as vscode from 'vscode';
import { confirm, inBackground, notify } from '../notify';
import type { Project } from '../project';
import type { Projects } from '../projects';
import type { Mode, TaskEvent, TaskStart } from '../protocol';
import type { Choice } from '../review/choice';
import { headline, size, statuses, verdicts } from '../wording';
import type { Approvals } from './approvals';
import { Feed } from './feed';
import type { FromPage, ViewState } from './messages';
import { Page } from './page';
import { editorContext, startTask, type TaskRef } from './start';

const mostEarlier = 8;

/** The Task view: one task at a time, or the offer of a new one, and every waiting question. */
export class TaskView implements vscode.Disposable {
  shown: TaskRef | undefined;
  readonly page: Page;
  private feed: Feed | undefined;
  private starting = Promise.resolve();
  private readonly listeners: vscode.Disposable;

  constructor(extensionUri: vscode.Uri, private readonly projects: Projects, private readonly approvals: Approvals) {
    this.page = new Page(extensionUri, (message) => inBackground(() => this.receive(message)));
    this.listeners = vscode.Disposable.from(
      this.page,
      projects.onDidChange(() => this.postState()),
      projects.onTaskEvent(([project, event]) => this.onEvent(project, event)),
      projects.onDidStart((project) => {
        if (project === this.shown?.project) inBackground(() => this.replay());
      }),
      approvals.onDidChange(() => this.postState()),
      approvals.onDidAsk(({ summary }) => {
        if (!this.page.visible) notify('warning', `Tenon needs your approval. ${headline(summary, 100)}`, { Show: () => this.page.focus('question') });
      }),
    );
  }

  start(params: TaskStart): Promise<void> {
    const started = this.startAndShow(params);
    this.starting = started.catch(() => undefined);
    return started;
  }

  async show(task: TaskRef | undefined): Promise<void> {
    this.shown = task;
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

  /** The prompt of a task that doesn't start waits in the view's box. */
  private async startAndShow(params: TaskStart): Promise<void> {
    let task: TaskRef | undefined;
    try {
      task = await startTask(this.projects, params);
    } finally {
      if (!task) this.page.deliver({ type: 'unsent', prompt: params.prompt });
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

  private onEvent(project: Project, event: TaskEvent): void {
    if (event.taskId === this.shown?.taskId) this.feed?.add(event);
    if (event.type === 'done') inBackground(() => this.announce({ project, taskId: event.taskId }));
  }

  /** Tells of a turn that ended out of sight. */
  private async announce(ref: TaskRef): Promise<void> {
    // A quick turn can end before the view that will show it has opened.
    await this.starting;
    if (ref.taskId === this.shown?.taskId && this.page.visible) return;
    await ref.project.refreshAll();
    const task = ref.project.task(ref.taskId);
    if (!task || task.status === 'cancelled') return;
    const change = changeOf(ref);
    const outcome = change ? `${size(change.changeset)}. ${verdicts[change.changeset.tested].label}.` : '';
    notify(task.status === 'completed' ? 'info' : 'warning', `${statuses[task.status].label}: "${headline(task.title)}". ${outcome}`, {
      ...(change && { Review: () => runOn(ref, 'tenon.review') }),
      'Show Task': () => this.show(ref),
    });
  }

  private postState(): void {
    const { shown, projects } = this;
    const task = shown?.project.task(shown.taskId);
    const changeset = shown && changeOf(shown)?.changeset;
    const state: ViewState = {
      task,
      change: changeset && { size: size(changeset), tested: changeset.tested, testCommand: changeset.testCommand },
      earlier: allTasks(projects).slice(0, mostEarlier).map((each) => each.task),
      questions: this.approvals.waiting.map(({ id, folder, approval }) => ({
        ...approval, id, asker: projects.at(folder.uri.toString())?.task(approval.taskId)?.title ?? folder.name,
      })),
      model: (shown?.project ?? projects.all.find(({ server }) => server.inUse))?.model ?? '',
    };
    this.page.post({ type: 'state', state });
  }

  private async receive(message: FromPage): Promise<unknown> {
    const { shown } = this;
    switch (message.type) {
      case 'ready': return Promise.all([this.replay(), this.projects.load()]);
      case 'submit': return this.submit(message.prompt, message.mode);
      case 'open': return this.show(allTasks(this.projects).find(({ taskId }) => taskId === message.taskId));
      case 'chooseModel': return vscode.commands.executeCommand('tenon.chooseModel');
      case 'stop': return shown && this.stop(shown);
      case 'rewind': return shown && this.rewind(shown, message.turn);
      case 'review': return shown && runOn(shown, 'tenon.review');
      case 'showOutput': return shown && runOn(shown, 'tenon.showOutput');
      case 'answer': this.approvals.answer(message.id, message.decision);
    }
    return undefined;
  }

  private async submit(prompt: string, mode: Mode): Promise<void> {
    if (!this.shown) return this.start({ prompt, mode, context: editorContext(this.projects) });
    try {
      await this.shown.project.server.request('tenon/task/send', { taskId: this.shown.taskId, prompt });
    } catch (error) {
      this.page.deliver({ type: 'unsent', prompt });
      throw error;
    }
  }
}

/** Every folder's tasks, the latest first. */
export function allTasks(projects: Projects) {
  return projects.all
    .flatMap((project) => project.tasks.map((task) => ({ project, taskId: task.taskId, task })))
    .sort((a, b) => Date.parse(b.task.updated) - Date.parse(a.task.updated));
}

function changeOf({ project, taskId }: TaskRef): Choice | undefined {
  const changeset = project.changeset(project.task(taskId)?.changesetId ?? '');
  return changeset && { project, changeset };
}

async function runOn(task: TaskRef, command: string): Promise<void> {
  const change = changeOf(task);
  if (change) await vscode.commands.executeCommand(command, change);
}
