import * as vscode from 'vscode';
import { withoutLinks } from './wording';

const show = {
  info: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};

/** Shows a notification whose text may come from anywhere, with a button for each action. */
export function notify(level: keyof typeof show, text: string, actions: Record<string, () => unknown> = {}): void {
  show[level](withoutLinks(text), ...Object.keys(actions)).then(
    (chosen) => attempt(() => chosen && actions[chosen]?.()),
    // A closing window refuses every notification. Reporting that would loop for ever, and the servers would never be stopped.
    () => undefined,
  );
}

export async function confirm(question: string, detail: string, action: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, action)) === action;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs what the person asked for, and tells them if it fails. */
export async function attempt(work: () => unknown): Promise<unknown> {
  try {
    return await work();
  } catch (error) {
    notify('error', messageOf(error));
    return undefined;
  }
}

export function inBackground(work: () => unknown): void {
  void attempt(work);
}

export function registerCommands(commands: Record<string, (...args: never[]) => unknown>): vscode.Disposable {
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([id, run]) =>
      vscode.commands.registerCommand(id, (...args: never[]) => attempt(() => run(...args))),
    ),
  );
}

/** Sets a key for the `when` clauses of package.json. */
export function setContext(key: string, value: unknown): void {
  void vscode.commands.executeCommand('setContext', key, value);
}
