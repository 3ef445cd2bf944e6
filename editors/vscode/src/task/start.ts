import * as vscode from 'vscode';
import { messageOf, notify } from '../notify';
import type { Project } from '../project';
import type { Projects } from '../projects';
import type { TaskStart } from '../protocol';

export interface TaskRef { project: Project; taskId: string }

export function contextOf(uri: vscode.Uri, { start, end }: vscode.Range): TaskStart['context'] {
  const range = { start: { line: start.line, character: start.character }, end: { line: end.line, character: end.character } };
  return [{ uri: uri.toString(), range }];
}

/** The selection or the cursor's line, if the active editor shows a project's file. */
export function editorContext(projects: Projects): TaskStart['context'] {
  const editor = vscode.window.activeTextEditor;
  return editor && projects.containing(editor.document.uri) && contextOf(editor.document.uri, editor.selection);
}

/** Starts a task in the folder of its context. Without a model it offers to choose one, and then to go on. */
export async function startTask(projects: Projects, params: TaskStart): Promise<TaskRef | undefined> {
  const about = params.context?.[0]?.uri;
  const project = await projects.choose(about === undefined ? undefined : vscode.Uri.parse(about));
  if (!project) return undefined;
  await project.load();
  if (!project.model) await vscode.commands.executeCommand('tenon.chooseModel');
  try {
    const { taskId } = await project.server.request('tenon/task/start', params);
    await project.refresh();
    return { project, taskId };
  } catch (error) {
    notify('error', messageOf(error), project.model ? {} : { 'Choose a Model': () => vscode.commands.executeCommand('tenon.chooseModel') });
    return undefined;
  }
}
