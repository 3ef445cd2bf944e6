import * as vscode from 'vscode';
import { messageOf } from '../notify';
import type { Projects } from '../projects';
import { withoutLinks } from '../wording';
import { addressOf, schemes, type Address } from './uris';

/** With a mark, the editor reads a preview as UTF-8 whatever `files.encoding` says. */
const byteOrderMark = '\ufeff';

/** Serves both sides of every preview, and keeps open ones current. Saving the proposed side amends the proposal. */
export function registerPreviews(projects: Projects): vscode.Disposable {
  const currentChanged = new vscode.EventEmitter<vscode.Uri>();
  const proposals = new Proposals(projects);
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(schemes.current, {
      onDidChange: currentChanged.event,
      provideTextDocumentContent: (uri) => fetchText(projects, uri),
    }),
    vscode.workspace.registerFileSystemProvider(schemes.proposed, proposals, { isCaseSensitive: true }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => proposals.forget(uri)),
    projects.onDidChange(() => {
      for (const { uri } of vscode.workspace.textDocuments) {
        const address = addressOf(projects, uri);
        if (!address?.project.changeset(address.changesetId)) continue;
        if (address.side === 'current') currentChanged.fire(uri);
        else proposals.announce(uri);
      }
    }),
  );
}

function locate(projects: Projects, uri: vscode.Uri): Address {
  const address = addressOf(projects, uri);
  if (!address) throw vscode.FileSystemError.FileNotFound(uri);
  return address;
}

/** The server's text for one side of a preview. */
export async function fetchText(projects: Projects, uri: vscode.Uri): Promise<string> {
  const { project, changesetId, path, side } = locate(projects, uri);
  return (await project.server.request('tenon/changeset/file', { changesetId, path }))[side];
}

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions('A proposal can only be edited and saved.');
}

class Proposals implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  /** The time moves only with the text, since the editor compares it to refuse a save over newer text. */
  private readonly versions = new Map<string, { bytes: Buffer; mtime: number }>();

  constructor(private readonly projects: Projects) {}

  announce(uri: vscode.Uri): void {
    this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }

  forget(uri: vscode.Uri): void {
    this.versions.delete(uri.toString());
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const { bytes, mtime } = await this.load(uri);
    return { type: vscode.FileType.File, ctime: 0, mtime, size: bytes.length };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return (await this.load(uri)).bytes;
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const { project, changesetId, path } = locate(this.projects, uri);
    const result = await project.server.request('tenon/changeset/amend', { changesetId, path, text: new TextDecoder().decode(content) });
    if (!result.ok) throw new vscode.FileSystemError(withoutLinks(result.text));
    await project.refresh(changesetId);
  }

  watch = (): vscode.Disposable => vscode.Disposable.from();
  readDirectory = (): [] => [];
  createDirectory = refuse;
  delete = refuse;
  rename = refuse;

  private async load(uri: vscode.Uri): Promise<{ bytes: Buffer; mtime: number }> {
    const text = await fetchText(this.projects, uri).catch((error: unknown) => {
      throw error instanceof vscode.FileSystemError ? error : vscode.FileSystemError.Unavailable(withoutLinks(messageOf(error)));
    });
    const bytes = Buffer.from(byteOrderMark + text);
    const known = this.versions.get(uri.toString());
    if (known?.bytes.equals(bytes)) return known;
    const version = { bytes, mtime: Math.max(Date.now(), (known?.mtime ?? 0) + 1) };
    this.versions.set(uri.toString(), version);
    return version;
  }
}
