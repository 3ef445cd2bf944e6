import * as vscode from 'vscode';
import { coalesce } from './coalesce';
import { inBackground } from './notify';
import { Project } from './project';
import type { TaskEvent } from './protocol';
import type { Host } from './server/server';

/** The workspace's folders, each with its own server. */
export class Projects {
  private readonly byRoot = new Map<string, Project>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly restarted = new vscode.EventEmitter<Project>();
  private readonly taskEvent = new vscode.EventEmitter<[Project, TaskEvent]>();
  readonly onDidChange = this.changed.event;
  readonly onDidStart = this.restarted.event;
  readonly onTaskEvent = this.taskEvent.event;

  readonly reconfigure = coalesce(async () => {
    await Promise.all(this.all.map((project) => project.reconfigure()));
  });

  constructor(private readonly host: Host) {
    this.followFolders();
    host.context.subscriptions.push(
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.followFolders()),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration('tenon')) inBackground(this.reconfigure);
      }),
      host.context.secrets.onDidChange(() => inBackground(this.reconfigure)),
      // Another program may have changed files or changesets meanwhile.
      vscode.window.onDidChangeWindowState(({ focused }) => {
        if (focused) this.all.forEach((project) => void project.refreshAll());
      }),
    );
  }

  get all(): Project[] {
    return [...this.byRoot.values()];
  }

  /** The folder that the person is in, else the first. */
  get likely(): Project | undefined {
    return this.behind(vscode.window.activeTextEditor?.document.uri) ?? this.all[0];
  }

  at(root: string): Project | undefined {
    return this.byRoot.get(root);
  }

  containing(uri: vscode.Uri): Project | undefined {
    const folder = vscode.workspace.getWorkspaceFolder(uri);
    return folder && this.at(folder.uri.toString());
  }

  /** The project of a file, else of the active editor, else the only one, else the one that the person picks. */
  async choose(uri = vscode.window.activeTextEditor?.document.uri): Promise<Project | undefined> {
    if (this.byRoot.size === 0) throw new Error('Tenon works on a folder. Open one first.');
    const obvious = this.behind(uri) ?? (this.byRoot.size === 1 ? this.all[0] : undefined);
    if (obvious) return obvious;
    const folder = await vscode.window.showWorkspaceFolderPick();
    return folder && this.at(folder.uri.toString());
  }

  /** Brings the folders in use up to date. With none in use, it starts with the one that the person is in. */
  async load(): Promise<void> {
    const inUse = this.all.filter(({ server }) => server.inUse);
    const { likely } = this;
    await Promise.all((inUse.length === 0 && likely ? [likely] : inUse).map((project) => project.load()));
  }

  /** Has every view drawn again, for a change that only the editor knows of. */
  redraw(): void {
    this.changed.fire();
  }

  async close(): Promise<void> {
    await Promise.all(this.all.map((project) => project.server.close()));
  }

  /** Unlike `containing`, this knows a preview by its file's path. */
  private behind(uri: vscode.Uri | undefined): Project | undefined {
    return uri && this.containing(vscode.Uri.file(uri.path));
  }

  private followFolders(): void {
    const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
    const gone = new Map(this.byRoot);
    for (const folder of folders) {
      if (!gone.delete(folder.uri.toString())) this.add(folder);
    }
    for (const [root, project] of gone) {
      this.byRoot.delete(root);
      void project.server.close();
    }
    this.changed.fire();
  }

  private add(folder: vscode.WorkspaceFolder): void {
    const { workspaceState } = this.host.context;
    const underReview = `underReview ${folder.uri.toString()}`;
    const project: Project = new Project(folder, this.host, () => {
      const isUnderReview = project.changesets.length > 0;
      if (isUnderReview !== workspaceState.get(underReview, false))
        void workspaceState.update(underReview, isUnderReview);
      this.changed.fire();
    });
    project.server.onDidStart(() => this.restarted.fire(project));
    project.server.onTaskEvent((event) => this.taskEvent.fire([project, event]));
    this.byRoot.set(folder.uri.toString(), project);
    // A review that the last window left unfinished counts as a use.
    if (workspaceState.get(underReview)) inBackground(() => project.load());
  }
}
