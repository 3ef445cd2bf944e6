import * as vscode from 'vscode';
import { inBackground, registerCommands } from './notify';
import { Projects } from './projects';
import { registerReviewCommands } from './review/commands';
import { registerEvidencePage } from './review/evidence';
import { registerLenses } from './review/lenses';
import { registerWarningMarks } from './review/marks';
import { registerPreviews } from './review/previews';
import { Proposals } from './review/proposals';
import { Reviews } from './review/reviews';
import { registerTree } from './review/tree';
import { changeKey, chooseModel, forgetKey } from './setup';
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
  const view = new TaskView(context, projects, approvals);
  const proposals = new Proposals(projects, context.workspaceState);
  const reviews = new Reviews(projects, context.workspaceState, view);

  context.subscriptions.push(
    log,
    view,
    proposals,
    reviews,
    view.onDidStopTyping(() => inBackground(reviews.follow)),
    registerTaskCommands(projects, view),
    registerInlinePrompt(projects, view),
    registerLightBulb(projects),
    registerPreviews(projects),
    registerEvidencePage(projects),
    registerWarningMarks(projects),
    registerTree(projects),
    registerLenses(projects),
    registerReviewCommands(projects, reviews, proposals),
    registerStatusBar(projects, approvals, reviews, view),
    registerCommands({
      'tenon.searchSymbols': async () => {
        const project = await projects.choose();
        if (project) searchSymbols(project);
      },
      'tenon.chooseModel': () => chooseModel(projects, context.secrets),
      'tenon.changeKey': () => changeKey(projects, context.secrets),
      'tenon.forgetKey': () => forgetKey(context.secrets),
      'tenon.restart': async () => (await projects.choose())?.restart(),
      'tenon.showLog': () => log.show(),
    }),
  );
}

export async function deactivate(): Promise<void> {
  await active?.close();
}
