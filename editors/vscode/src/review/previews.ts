import * as vscode from 'vscode';
import type { Projects } from '../projects';
import type { Changeset } from '../protocol';
import { withTheirs } from './lines';
import { addressOf, changesIn, choiceOf, schemes, type Address } from './uris';

/** Serves the read-only sides of every preview, and keeps open ones current. */
export function registerPreviews(projects: Projects): vscode.Disposable {
  return vscode.Disposable.from(
    ...[schemes.current, schemes.theirs].flatMap((scheme) => {
      const changed = new vscode.EventEmitter<vscode.Uri>();
      return [
        vscode.workspace.registerTextDocumentContentProvider(scheme, {
          onDidChange: changed.event,
          provideTextDocumentContent: (uri) => fetchText(projects, uri),
        }),
        whenOutdated(projects, scheme, (uri) => changed.fire(uri)),
      ];
    }),
  );
}

/** Calls back for each open document of a scheme whose changeset has changed. */
export function whenOutdated(projects: Projects, scheme: string, update: (uri: vscode.Uri) => void): vscode.Disposable {
  const drawn = new WeakMap<vscode.TextDocument, Changeset>();
  return projects.onDidChange(() => {
    for (const document of vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === scheme)) {
      const changeset = choiceOf(projects, document.uri)?.changeset;
      if (!changeset || changeset === drawn.get(document)) continue;
      drawn.set(document, changeset);
      update(document.uri);
    }
  });
}

export function locate(projects: Projects, uri: vscode.Uri): Address {
  const address = addressOf(projects, uri);
  if (!address) throw vscode.FileSystemError.FileNotFound(uri);
  return address;
}

/** The server's text for one side of a preview. */
export async function fetchText(projects: Projects, uri: vscode.Uri): Promise<string> {
  const { project, changesetId, path, side } = locate(projects, uri);
  const [choice] = side === 'theirs' ? changesIn(projects, uri).files : [];
  const sides = await project.sides(changesetId, path);
  return choice ? withTheirs(choice.file, sides.current) : sides[side === 'theirs' ? 'current' : side];
}
