import * as vscode from 'vscode';
import { coalesce } from './coalesce';
import { inBackground, messageOf, notify } from './notify';
import type { Changeset, ChangesetEntry, Sides, Task } from './protocol';
import { Server, type Host } from './server/server';
import { firstLine } from './wording';

const pollMs = 2000;

/** One workspace folder: its server, and the latest that the server has said of its changesets and tasks. */
export class Project {
  readonly server: Server;
  /** Newest first, like the lists below. */
  changesets: Changeset[] = [];
  /** Held by a server of another build. */
  elsewhere: ChangesetEntry[] = [];
  /** With an accept or a reject that can be taken back. */
  decided: ChangesetEntry[] = [];
  tasks: Task[] = [];
  model = '';
  /** Until then, empty lists say nothing. */
  isLoaded = false;
  /** A new key or program waits for the running tasks to end. */
  awaitsRestart = false;

  private poll: NodeJS.Timeout | undefined;
  private readonly outdated = new Set<string>();
  private areTasksOutdated = true;
  private readonly previews = new WeakMap<Changeset, Map<string, Promise<Sides>>>();
  private readonly fetch = coalesce(async () => {
    await Promise.all([this.fetchChangesets(), this.areTasksOutdated && this.fetchTasks()]);
    this.isLoaded = true;
    this.onChange();
    this.pollOthers();
    if (this.awaitsRestart && !this.ownRunning) inBackground(() => this.restart());
  });

  constructor(
    readonly folder: vscode.WorkspaceFolder,
    private readonly host: Host,
    private readonly onChange: () => void,
  ) {
    this.server = new Server(folder, host);
    this.server.onDidStart(() => void this.refreshAll());
    this.server.onDidChangeChangeset((id) => void this.refresh(id));
    this.server.onTaskEvent(({ type }) => {
      if (type === 'prompt' || type === 'done') void this.refreshTasks();
    });
  }

  changeset(id: string): Changeset | undefined {
    return this.changesets.find((changeset) => changeset.id === id);
  }

  task(id: string | undefined): Task | undefined {
    return this.tasks.find((task) => task.taskId === id);
  }

  /** A file without and with a changeset's hunks. It is fetched once for each state of the changeset. */
  sides(changesetId: string, path: string): Promise<Sides> {
    const changeset = this.changeset(changesetId);
    const known = (changeset && this.previews.get(changeset)) ?? new Map<string, Promise<Sides>>();
    const sides = known.get(path) ?? this.server.request('tenon/changeset/file', { changesetId, path });
    if (changeset) this.previews.set(changeset, known.set(path, sides));
    return sides;
  }

  /** Starts the server if need be, and waits until the lists are current. */
  async load(): Promise<void> {
    await this.server.connect();
    this.areTasksOutdated = true;
    await this.fetch();
  }

  /** Fetches the named changesets and the lists of them again, if the server is in use. A failure is only logged. */
  async refresh(...changesetIds: string[]): Promise<void> {
    if (!this.server.inUse) return;
    changesetIds.forEach((id) => this.outdated.add(id));
    await this.fetch().catch((error: unknown) => {
      this.host.log.warn(`Could not refresh ${this.folder.name}: ${messageOf(error)}`);
    });
  }

  refreshTasks(): Promise<void> {
    this.areTasksOutdated = true;
    return this.refresh();
  }

  refreshAll(): Promise<void> {
    this.areTasksOutdated = true;
    return this.refresh(...this.changesets.map(({ id }) => id));
  }

  /** Hands the server the latest settings. A restart would end this window's tasks, so it waits for them. */
  async reconfigure(): Promise<void> {
    const wasWaiting = this.awaitsRestart;
    const isTaken = await this.server.reconfigure();
    if (isTaken) this.awaitsRestart = false;
    await this.refreshTasks();
    if (isTaken || wasWaiting) return;
    const task = this.ownRunning;
    if (!task) return this.restart();
    this.awaitsRestart = true;
    notify('info', `Tenon switches to the new settings when "${firstLine(task.title)}" ends.`, {
      'Stop It and Switch Now': () => this.awaitsRestart && this.restart(),
    });
  }

  async restart(): Promise<void> {
    this.awaitsRestart = false;
    await this.server.restart();
    await this.refreshAll();
  }

  private get ownRunning(): Task | undefined {
    return this.tasks.find(({ status, own }) => status === 'running' && own);
  }

  /** No message comes from a server of another build, so what it holds is asked about until it lets go. */
  private pollOthers(): void {
    clearTimeout(this.poll);
    if (this.elsewhere.length === 0) return;
    this.poll = setTimeout(() => void this.refreshTasks(), pollMs);
  }

  private async fetchChangesets(): Promise<void> {
    const outdated = new Set(this.outdated);
    this.outdated.clear();
    const [list, history] = await Promise.all([
      this.server.request('tenon/changeset/list', {}),
      this.server.request('tenon/changeset/history', { rejected: true }),
    ]);
    const entries = list.changesets.reverse();
    const own = entries
      .filter((entry) => !entry.elsewhere)
      .map(async ({ id }) => {
        const known = outdated.has(id) ? undefined : this.changeset(id);
        return known ?? this.server.request('tenon/changeset/get', { changesetId: id });
      });
    this.changesets = (await Promise.all(own)).filter((changeset) => changeset.files.length > 0);
    this.elsewhere = entries.filter((entry) => entry.elsewhere);
    this.decided = history.changesets.filter((entry) => !entry.elsewhere);
  }

  private async fetchTasks(): Promise<void> {
    this.areTasksOutdated = false;
    const [{ tasks }, { model }] = await Promise.all([
      this.server.request('tenon/task/list', {}),
      this.server.request('tenon/status', {}),
    ]);
    this.tasks = tasks;
    this.model = model;
  }
}
