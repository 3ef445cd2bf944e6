import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Project } from '../project';
import type { Projects } from '../projects';
import { allChangesets, filesOf, type Choice, type FileChoice } from './choice';
import type { Side } from './lines';

export const schemes: Record<Side, string> = { current: 'tenon-current', proposed: 'tenon-proposed' };

/** What a preview's URI names. */
export interface Address { project: Project; changesetId: string; path: string; side: Side }

/** A preview keeps its file's path, which gives it the right language, icon and label. */
export function previewUri({ project, changeset }: Choice, path: string, side: Side): vscode.Uri {
  const query = JSON.stringify([project.folder.uri.toString(), changeset.id]);
  return vscode.Uri.joinPath(project.folder.uri, path).with({ scheme: schemes[side], query });
}

export function sideUri(choice: FileChoice, side: Side): vscode.Uri {
  const { path, from = path } = choice.file;
  return previewUri(choice, side === 'current' ? from : path, side);
}

export function addressOf(projects: Projects, uri: vscode.Uri): Address | undefined {
  const side = (['current', 'proposed'] as const).find((each) => schemes[each] === uri.scheme);
  if (!side || !uri.query) return undefined;
  const [root, changesetId] = JSON.parse(uri.query) as [string, string];
  const project = projects.at(root);
  return project && { project, changesetId, side, path: posix.relative(project.folder.uri.path, uri.path) };
}

/** The pending changes to what a document shows: one for a preview, any number for a real file. */
export function changesIn(projects: Projects, uri: vscode.Uri): { files: FileChoice[]; side: Side } {
  const address = addressOf(projects, uri);
  const files = allChangesets(projects).flatMap(filesOf).filter(({ changeset, file }) =>
    address
      ? changeset.id === address.changesetId && [file.path, file.from].includes(address.path)
      : sameUri(file.fromUri ?? file.uri, uri));
  return { files, side: address?.side ?? 'current' };
}

export function sameUri(spelled: string, uri: vscode.Uri): boolean {
  return vscode.Uri.parse(spelled).toString() === uri.toString();
}
