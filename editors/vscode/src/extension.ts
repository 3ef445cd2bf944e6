import * as vscode from 'vscode';
import { registerCommands } from './notify';
import { Projects } from './projects';
import { registerReviewCommands } from './review/commands';
import { closeWhenResolved } from './review/diffs';
import { registerLenses } from './review/lenses';
import { registerPreviews } from './review/previews';
import { registerTree } from './review/tree';
import { chooseModel, forgetKey } from './setup';
import { registerStatusBar } from './statusbar';
import { searchSymbols } from './symbols';
import { Approvals } from './task/approvals';
import { registerTaskCommands } from './task/commands';
import { registerInlinePrompt } from './task/inline';
import { registerLightBulb } from './task/lightbulb';
import { TaskView } from './task/view';

let active: Projects | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Tenon', { log: true });
  const approvals = new Approvals();
  const projects = (active = new Projects({ context, log, approve: approvals.ask.bind(approvals) }));
  const view = new TaskView(context.extensionUri, projects, approvals);

  context.subscriptions.push(
    log,
    view,
    registerTaskCommands(projects, view),
    registerInlinePrompt(projects, view),
    registerLightBulb(projects),
    registerPreviews(projects),
    registerTree(projects),
    registerLenses(projects),
    registerReviewCommands(projects),
    closeWhenResolved(projects),
    registerStatusBar(projects, approvals),
    registerCommands({
      'tenon.searchSymbols': async () => {
        const project = await projects.choose();
        if (project) searchSymbols(project);
      },
      'tenon.chooseModel': () => chooseModel(projects, context.secrets),
      'tenon.forgetKey': () => forgetKey(context.secrets),
      'tenon.restart': async () => (await projects.choose())?.server.restart(),
      'tenon.showLog': () => log.show(),
    }),
  );
}

export async function deactivate(): Promise<void> {
  await active?.close();
}
