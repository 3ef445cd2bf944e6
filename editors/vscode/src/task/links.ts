// The files that a transcript's words lead to.
import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Project } from '../project';
import type { Changeset } from '../protocol';
import { atLine, fileUri, placeUri } from '../review/uris';

/** The project's file that a name stands for, in its proposed form if the change touches it. */
export async function findFile(
  project: Project,
  changeset: Changeset | undefined,
  name: string,
  line?: number,
): Promise<vscode.Uri | undefined> {
  const root = project.folder.uri.path;
  const path = posix.relative(root, posix.resolve(root, name));
  if (path.startsWith('../')) return undefined;
  if (changeset?.files.some((file) => file.path === path)) return placeUri({ project, changeset }, path, line);
  const uri = fileUri(project, path);
  const isFile = await vscode.workspace.fs.stat(uri).then(
    ({ type }) => (type & vscode.FileType.File) !== 0,
    () => false,
  );
  if (isFile) return atLine(uri, line);
  const [only, ...others] = changeset?.files.filter((file) => file.path.endsWith(`/${path}`)) ?? [];
  return changeset && only && others.length === 0 ? placeUri({ project, changeset }, only.path, line) : undefined;
}
