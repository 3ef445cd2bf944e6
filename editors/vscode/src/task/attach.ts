// What the prompt box can attach and complete.
import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Project } from '../project';
import type { Projects } from '../projects';
import type { Attachment, Completion } from './messages';

const mostCompletions = 8;

export function selectionIn(uri: vscode.Uri, { start, end }: vscode.Range): Attachment {
  const range = {
    start: { line: start.line, character: start.character },
    end: { line: end.line, character: end.character },
  };
  const last = end.character === 0 ? end.line : end.line + 1;
  return {
    uri: uri.toString(),
    range,
    name: `${posix.basename(uri.path)}:${start.line + 1}${last > start.line + 1 ? `-${last}` : ''}`,
  };
}

/** The selection or the cursor's line, if the active editor shows a project's file. */
export function editorSelection(projects: Projects): Attachment | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && projects.containing(editor.document.uri) && selectionIn(editor.document.uri, editor.selection);
}

export async function pickFiles(project: Project | undefined): Promise<Attachment[]> {
  const uris = await vscode.window.showOpenDialog({
    title: 'Attach Files or Images',
    openLabel: 'Attach',
    canSelectMany: true,
    defaultUri: project?.folder.uri,
  });
  return (uris ?? []).map((uri) => ({ uri: uri.toString(), name: posix.basename(uri.path) }));
}

/** The files for a word that starts with @, or the commands and skills for one that starts with a slash. */
export async function complete({ server }: Project, word: string): Promise<Completion[]> {
  const query = word.slice(1);
  if (word.startsWith('@')) {
    const { files } = await server.request('tenon/file/find', { query, limit: mostCompletions });
    return files.map(({ path, uri }) => {
      const name = posix.basename(path);
      return { text: `@${path}`, label: name, description: path.slice(0, -name.length), attachment: { uri, name } };
    });
  }
  const { commands, skills } = await server.request('tenon/command/list', {});
  const place = ({ name }: { name: string }): number => name.toLowerCase().indexOf(query.toLowerCase());
  return [...commands, ...skills]
    .filter((each) => place(each) >= 0)
    .sort((a, b) => place(a) - place(b))
    .map(({ name, argumentHint, description }) => ({
      text: `/${name}`,
      label: `/${name} ${argumentHint ?? ''}`.trim(),
      description,
    }));
}
