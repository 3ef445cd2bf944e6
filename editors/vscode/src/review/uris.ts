import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Project } from '../project';
import type { Projects } from '../projects';
import { allChangesets, filesOf, type Choice, type FileChoice } from './choice';
import type { Side } from './lines';

export const schemes: Record<Side, string> = {
  current: 'tenon-current',
  proposed: 'tenon-proposed',
  theirs: 'tenon-theirs',
};
export const evidenceScheme = 'tenon-evidence';

/** What a preview's URI names. */
export interface Address {
  project: Project;
  changesetId: string;
  path: string;
  side: Side;
}

function queryOf({ project, changeset }: Choice): string {
  return JSON.stringify([project.folder.uri.toString(), changeset.id]);
}

/** A preview keeps its file's path, which gives it the right language, icon and label. */
function previewUri(choice: Choice, path: string, side: Side): vscode.Uri {
  return vscode.Uri.joinPath(choice.project.folder.uri, path).with({ scheme: schemes[side], query: queryOf(choice) });
}

export function sideUri(choice: FileChoice, side: Side): vscode.Uri {
  const { path, from = path } = choice.file;
  return previewUri(choice, side === 'current' ? from : path, side);
}

export function evidenceUri(choice: Choice): vscode.Uri {
  return vscode.Uri.joinPath(choice.project.folder.uri, 'Tenon Evidence').with({
    scheme: evidenceScheme,
    query: queryOf(choice),
  });
}

/** The changeset that a preview or a page of evidence belongs to. */
function ownerOf(projects: Projects, uri: vscode.Uri): Pick<Address, 'project' | 'changesetId'> | undefined {
  if (!uri.query || ![evidenceScheme, ...Object.values(schemes)].includes(uri.scheme)) return undefined;
  const [root, changesetId] = JSON.parse(uri.query) as [string, string];
  const project = projects.at(root);
  return project && { project, changesetId };
}

/** The same, while anything of it is pending. */
export function choiceOf(projects: Projects, uri: vscode.Uri): Choice | undefined {
  const owner = ownerOf(projects, uri);
  const changeset = owner?.project.changeset(owner.changesetId);
  return owner && changeset && { project: owner.project, changeset };
}

export function addressOf(projects: Projects, uri: vscode.Uri): Address | undefined {
  const side = (['current', 'proposed', 'theirs'] as const).find((each) => schemes[each] === uri.scheme);
  const owner = ownerOf(projects, uri);
  return side && owner && { ...owner, side, path: posix.relative(owner.project.folder.uri.path, uri.path) };
}

/** The pending changes to what a document shows: one for a preview, any number for a real file. */
export function changesIn(projects: Projects, uri: vscode.Uri): { files: FileChoice[]; side: Side } {
  const address = addressOf(projects, uri);
  const files = allChangesets(projects)
    .flatMap(filesOf)
    .filter(({ changeset, file }) =>
      address
        ? changeset.id === address.changesetId && [file.path, file.from].includes(address.path)
        : sameUri(file.fromUri ?? file.uri, uri),
    );
  return { files, side: address?.side ?? 'current' };
}

/** A changeset's proposals that the person has edited and not saved. */
export function unsavedProposals(choice: Choice): vscode.TextDocument[] {
  const query = queryOf(choice);
  return vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === schemes.proposed && uri.query === query,
  );
}

/** Where a line that a test or the model names is: they saw the proposed text. Lines count from 1. */
export function placeUri(choice: Choice, path: string, line?: number): vscode.Uri {
  const file = choice.changeset.files.find((each) => each.path === path);
  const uri = file
    ? previewUri(choice, path, file.change === 'delete' ? 'current' : 'proposed')
    : fileUri(choice.project, path);
  return atLine(uri, line);
}

export function fileUri({ folder }: Project, path: string): vscode.Uri {
  return posix.isAbsolute(path) ? vscode.Uri.file(path) : vscode.Uri.joinPath(folder.uri, path);
}

/** Links and the command vscode.open both read a line from the fragment. */
export function atLine(uri: vscode.Uri, line?: number): vscode.Uri {
  return line ? uri.with({ fragment: `L${line}` }) : uri;
}

export function sameUri(spelled: string, uri: vscode.Uri): boolean {
  return vscode.Uri.parse(spelled).toString() === uri.toString();
}
