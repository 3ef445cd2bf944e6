import * as vscode from 'vscode';
import { messageOf } from '../notify';
import type { Projects } from '../projects';
import { withoutLinks } from '../wording';
import { fetchText, locate, whenOutdated } from './previews';
import { choiceOf, schemes } from './uris';

/** With a mark, the editor reads a preview as UTF-8 whatever `files.encoding` says. */
const byteOrderMark = '\ufeff';

/** A proposal's text at one time. The time moves only with the text, since the editor goes by it to read again. */
interface Version {
  text: string;
  mtime: number;
  revision?: number;
}

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions('A proposal can only be edited and saved.');
}

function sameLines(a: string, b: string): boolean {
  return a.replaceAll('\r', '') === b.replaceAll('\r', '');
}

/**
 * The proposed side of every preview, as files that can be edited. Saving one amends the proposal.
 * The proposal can change under an unsaved edit, so the server is told what text the edit began from, and merges.
 */
export class Proposals implements vscode.FileSystemProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  /** What the editor was last offered, by URI. */
  private readonly offered = new Map<string, Version>();
  /** What each document last took in or wrote. An editor drops a read that arrives after a keystroke. */
  private readonly taken = new Map<string, Version>();
  private readonly registration: vscode.Disposable;

  /** `memory` keeps what unsaved edits began from, since the editor keeps those edits over a reload. */
  constructor(
    private readonly projects: Projects,
    private readonly memory: vscode.Memento,
  ) {
    const own =
      (run: (document: vscode.TextDocument) => void) =>
      (document: vscode.TextDocument): void => {
        if (document.uri.scheme === schemes.proposed) run(document);
      };
    const follow = own((document) => this.follow(document));
    this.registration = vscode.Disposable.from(
      vscode.workspace.registerFileSystemProvider(schemes.proposed, this, { isCaseSensitive: true }),
      vscode.workspace.onDidOpenTextDocument(follow),
      vscode.workspace.onDidChangeTextDocument(({ document }) => follow(document)),
      vscode.workspace.onDidSaveTextDocument(own(({ uri }) => this.announce(uri))),
      vscode.workspace.onDidCloseTextDocument(own(({ uri }) => this.forget(uri))),
      whenOutdated(projects, schemes.proposed, (uri) => this.announce(uri)),
    );
  }

  /** Whether the task has staged more since an unsaved edit began, so that the document may not show all of it. */
  isBehind({ uri }: vscode.TextDocument): boolean {
    const began = this.editedVersion(uri)?.revision;
    return began !== undefined && began !== choiceOf(this.projects, uri)?.changeset.revision;
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    // A later time would make the editor refuse the save, or offer to overwrite.
    const { text, mtime } = this.editedVersion(uri) ?? (await this.load(uri));
    return { type: vscode.FileType.File, ctime: 0, mtime, size: Buffer.byteLength(byteOrderMark + text) };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return Buffer.from(byteOrderMark + (await this.load(uri)).text);
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const { project, changesetId, path } = locate(this.projects, uri);
    const text = new TextDecoder().decode(content);
    const base = (this.editedVersion(uri) ?? this.taken.get(uri.toString()))?.text;
    const result = await project.server.request('tenon/changeset/amend', { changesetId, path, text, base });
    if (!result.ok) throw new vscode.FileSystemError(withoutLinks(result.text));
    await project.refresh(changesetId);
    const written = this.offer(uri, text);
    this.taken.set(uri.toString(), written);
    if (this.editedVersion(uri)) void this.memory.update(keyOf(uri), written);
  }

  watch = (): vscode.Disposable => vscode.Disposable.from();
  readDirectory = (): [] => [];
  createDirectory = refuse;
  delete = refuse;
  rename = refuse;

  dispose(): void {
    this.registration.dispose();
  }

  /** The version that a document's unsaved edit began from, if it has one. */
  private editedVersion(uri: vscode.Uri): Version | undefined {
    return this.memory.get<Version>(keyOf(uri));
  }

  private follow(document: vscode.TextDocument): void {
    const { uri, isDirty } = document;
    const offered = this.offered.get(uri.toString());
    if (offered && sameLines(offered.text, document.getText())) this.taken.set(uri.toString(), offered);
    if (isDirty === (this.editedVersion(uri) !== undefined)) return;
    const taken = this.taken.get(uri.toString());
    // A document restored with its edits opens clean for a moment, and holds no version that was offered.
    if (!taken) return;
    const revision = choiceOf(this.projects, uri)?.changeset.revision;
    void this.memory.update(keyOf(uri), isDirty ? { ...taken, revision } : undefined);
    if (!isDirty) this.announce(uri);
    this.projects.redraw();
  }

  private announce(uri: vscode.Uri): void {
    this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }

  private forget(uri: vscode.Uri): void {
    this.offered.delete(uri.toString());
    this.taken.delete(uri.toString());
    if (!this.editedVersion(uri)) return;
    void this.memory.update(keyOf(uri), undefined);
    this.projects.redraw();
  }

  private async load(uri: vscode.Uri): Promise<Version> {
    const text = await fetchText(this.projects, uri).catch((error: unknown) => {
      if (error instanceof vscode.FileSystemError) throw error;
      throw vscode.FileSystemError.Unavailable(withoutLinks(messageOf(error)));
    });
    return this.offer(uri, text);
  }

  private offer(uri: vscode.Uri, text: string): Version {
    const known = this.offered.get(uri.toString());
    const mtime = known?.text === text ? known.mtime : Math.max(Date.now(), (known?.mtime ?? 0) + 1);
    const version = { text, mtime, revision: choiceOf(this.projects, uri)?.changeset.revision };
    this.offered.set(uri.toString(), version);
    return version;
  }
}

function keyOf(uri: vscode.Uri): string {
  return `edited ${uri.toString()}`;
}
