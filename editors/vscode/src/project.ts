import * as vscode from 'vscode';
import { coalesce } from './coalesce';
import { messageOf } from './notify';
import type { Changeset, ChangesetEntry, Task } from './protocol';
import { Server, type Host } from './server/server';

const releasePollMs = 2000;

/** One workspace folder: its server, and the latest that the server has said of its changesets and tasks. */
export class Project {
  readonly server: Server;
  /** Newest first, like the lists below. */
  changesets: Changeset[] = [];
  /** Held by another server, such as a terminal's. */
  elsewhere: ChangesetEntry[] = [];
  undoable: ChangesetEntry[] = [];
  tasks: Task[] = [];
  model = '';

  private releasePoll: NodeJS.Timeout | undefined;
  private readonly outdated = new Set<string>();
  private readonly fetch = coalesce(async () => {
    await Promise.all([this.fetchChangesets(), this.fetchTasks()]);
    this.onChange();
    this.awaitRelease();
  });

  constructor(readonly folder: vscode.WorkspaceFolder, private readonly host: Host, private readonly onChange: () => void) {
    this.server = new Server(folder, host);
    this.server.onDidStart(() => void this.refreshAll());
    this.server.onDidChangeChangeset((id) => void this.refresh(id));
    this.server.onTaskEvent(({ type }) => {
      if (type === 'prompt' || type === 'done') void this.refresh();
    });
  }

  changeset(id: string): Changeset | undefined {
    return this.changesets.find((changeset) => changeset.id === id);
  }

  task(id: string | undefined): Task | undefined {
    return this.tasks.find((task) => task.taskId === id);
  }

  /** Starts the server if need be, and waits until the lists are current. */
  async load(): Promise<void> {
    await this.server.connect();
    await this.fetch();
  }

  /** Fetches the lists and the named changesets again, if the server is in use. A failure is only logged. */
  async refresh(...changesetIds: string[]): Promise<void> {
    if (!this.server.inUse) return;
    changesetIds.forEach((id) => this.outdated.add(id));
    await this.fetch().catch((error: unknown) => this.host.log.warn(`Could not refresh ${this.folder.name}: ${messageOf(error)}`));
  }

  refreshAll(): Promise<void> {
    return this.refresh(...this.changesets.map(({ id }) => id));
  }

  /** No message tells when another server lets go of a changeset, as that of a window does a moment after it reloads. */
  private awaitRelease(): void {
    clearTimeout(this.releasePoll);
    if (this.elsewhere.length > 0) this.releasePoll = setTimeout(() => void this.refreshIfReleased(), releasePollMs);
  }

  private async refreshIfReleased(): Promise<void> {
    if (!this.server.inUse) return;
    const list = await this.server.request('tenon/changeset/list', {}).catch(() => undefined);
    if (list?.changesets.filter((entry) => entry.elsewhere).length === this.elsewhere.length) this.awaitRelease();
    else await this.refresh();
  }

  private async fetchChangesets(): Promise<void> {
    const outdated = new Set(this.outdated);
    this.outdated.clear();
    const [list, history] = await Promise.all([this.server.request('tenon/changeset/list', {}), this.server.request('tenon/changeset/history', {})]);
    const entries = list.changesets.reverse();
    const own = entries.filter((entry) => !entry.elsewhere).map(async ({ id }) => {
      const known = outdated.has(id) ? undefined : this.changeset(id);
      return known ?? this.server.request('tenon/changeset/get', { changesetId: id });
    });
    this.changesets = (await Promise.all(own)).filter((changeset) => changeset.files.length > 0);
    this.elsewhere = entries.filter((entry) => entry.elsewhere);
    this.undoable = history.changesets.filter((entry) => !entry.elsewhere);
  }

  private async fetchTasks(): Promise<void> {
    const [{ tasks }, { model }] = await Promise.all([this.server.request('tenon/task/list', {}), this.server.request('tenon/status', {})]);
    this.tasks = tasks;
    this.model = model;
  }
}
