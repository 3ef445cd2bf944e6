import * as vscode from 'vscode';
import { messageOf, notify } from '../notify';
import type { Project } from '../project';
import type { Projects } from '../projects';
import type { TaskStart } from '../protocol';
import type { Choice } from '../review/choice';

export interface TaskRef {
  project: Project;
  taskId: string;
}

/** Starts a task in the folder of its context. Without a model it first offers to choose one. */
export async function startTask(projects: Projects, params: TaskStart): Promise<TaskRef | undefined> {
  const about = params.context
    ?.map(({ uri }) => uri)
    .filter((uri) => uri.startsWith('file:'))
    .map((uri) => vscode.Uri.parse(uri));
  const project = await projects.choose(about?.find((uri) => projects.containing(uri)));
  if (!project) return undefined;
  await project.load();
  if (!project.model && !(await vscode.commands.executeCommand<boolean | undefined>('tenon.chooseModel')))
    return undefined;
  try {
    const { taskId } = await project.server.request('tenon/task/start', params);
    await project.refreshTasks();
    return { project, taskId };
  } catch (error) {
    notify(
      'error',
      messageOf(error),
      project.model ? {} : { 'Choose a Model': () => vscode.commands.executeCommand('tenon.chooseModel') },
    );
    return undefined;
  }
}

/** Every folder's tasks, the latest first. */
export function allTasks(projects: Projects) {
  return projects.all
    .flatMap((project) => project.tasks.map((task) => ({ project, taskId: task.taskId, task })))
    .sort((a, b) => Date.parse(b.task.updated) - Date.parse(a.task.updated));
}

/** A task's pending change, if it has one. */
export function changeOf({ project, taskId }: TaskRef): Choice | undefined {
  const changeset = project.changeset(project.task(taskId)?.changesetId ?? '');
  return changeset && { project, changeset };
}
