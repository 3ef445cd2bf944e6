import * as vscode from 'vscode';
import { notify, registerCommands } from '../notify';
import type { Project } from '../project';
import type { Projects } from '../projects';
import type { Changeset, Mode, TaskStart } from '../protocol';
import { firstLine, modes, statuses, withoutIcons } from '../wording';
import { editorSelection } from './attach';
import { allTasks, type TaskRef } from './start';
import type { TaskView } from './view';

export function registerTaskCommands(projects: Projects, view: TaskView): vscode.Disposable {
  const askFor = (mode: Mode) => async (): Promise<void> => {
    const selection = editorSelection(projects);
    const prompt = await vscode.window.showInputBox({
      title: `Tenon: ${modes[mode].label}`,
      placeHolder: modes[mode].hint,
      ignoreFocusOut: true,
    });
    if (prompt?.trim()) await view.start({ prompt, mode, context: selection && [selection] });
  };

  return registerCommands({
    'tenon.edit': askFor('edit'),
    'tenon.ask': askFor('ask'),
    'tenon.plan': askFor('plan'),
    // The server's code actions name this command.
    'tenon.task': (params: TaskStart) => view.start(params),
    'tenon.newTask': async () => {
      await view.show(undefined);
      await view.page.focus('prompt');
    },
    'tenon.reply': () => view.page.focus('prompt'),
    'tenon.answer': () => view.page.focus('question'),
    'tenon.showTask': async (given?: TaskRef | { project: Project; changeset: Changeset }) => {
      const taskId = given && ('changeset' in given ? given.changeset.taskId : given.taskId);
      const task = given && taskId ? { project: given.project, taskId } : await pickTask(projects);
      if (task) await view.show(task);
    },
    'tenon.earlierTasks': () => vscode.commands.executeCommand('tenon.showTask'),
    'tenon.stop': async () => {
      const running = allTasks(projects).filter(({ task }) => task.status === 'running');
      const shown = running.find(({ taskId }) => taskId === view.shown?.taskId);
      const task = shown ?? (running.length === 1 ? running[0] : await pickTask(projects, running));
      if (task) await view.stop(task);
    },
    'tenon.rewind': async () => {
      const task = view.shown ?? (await pickTask(projects));
      const turn = task && (await pickTurn(task));
      if (task && turn) await view.rewind(task, turn);
    },
  });
}

async function pickTask(projects: Projects, among?: ReturnType<typeof allTasks>): Promise<TaskRef | undefined> {
  await projects.load();
  const items = (among ?? allTasks(projects)).map((ref) => ({
    ref,
    label: withoutIcons(ref.task.title),
    iconPath: new vscode.ThemeIcon(statuses[ref.task.status].icon),
    description: [
      projects.all.length > 1 && ref.project.folder.name,
      modes[ref.task.mode].label,
      new Date(ref.task.updated).toLocaleString(),
    ]
      .filter(Boolean)
      .join(' · '),
  }));
  return (
    await vscode.window.showQuickPick(items, {
      placeHolder: items.length > 0 ? 'Choose a task' : 'There is no such task yet',
    })
  )?.ref;
}

async function pickTurn({ project, taskId }: TaskRef): Promise<number | undefined> {
  const { events, turns } = await project.server.request('tenon/task/get', { taskId });
  const prompts = events.filter((event) => event.type === 'prompt');
  const items = Array.from({ length: turns - 1 }, (_, at) => at + 1)
    .reverse()
    .map((turn) => ({
      turn,
      label: `Turn ${turn}`,
      description: withoutIcons(firstLine(prompts.find((prompt) => prompt.turn === turn)?.text ?? '')),
    }));
  if (items.length > 0)
    return (await vscode.window.showQuickPick(items, { placeHolder: 'Rewind to the end of…' }))?.turn;
  notify('info', 'This task has no earlier turn. To start over, reject its changes.');
  return undefined;
}
