import * as vscode from 'vscode';
import { sameUri } from './uris';

function editsOnSave(document: vscode.TextDocument): boolean {
  const settings = vscode.workspace.getConfiguration(undefined, document);
  const switches = [
    'editor.formatOnSave',
    'files.trimTrailingWhitespace',
    'files.insertFinalNewline',
    'files.trimFinalNewlines',
  ];
  return (
    switches.some((key) => settings.get(key)) || Object.keys(settings.get('editor.codeActionsOnSave') ?? {}).length > 0
  );
}

/**
 * Saves a document as it is. A formatter would turn pending hunks into conflicts,
 * add a second undo step, and leave text on disk that no test has seen.
 */
export async function saveVerbatim(document: vscode.TextDocument): Promise<void> {
  if (!document.isDirty) return;
  if (editsOnSave(document)) await whileActive(document, 'workbench.action.files.saveWithoutFormatting');
  else await document.save();
}

export async function saveFiles(uris: string[]): Promise<void> {
  const named = vscode.workspace.textDocuments.filter((document) => uris.some((uri) => sameUri(uri, document.uri)));
  for (const document of named) await saveVerbatim(document);
}

/** Runs a command that knows only the active editor, then puts the tabs back. */
async function whileActive(document: vscode.TextDocument, command: string): Promise<void> {
  const shows = (tab?: vscode.Tab): boolean =>
    tab?.input instanceof vscode.TabInputText && tab.input.uri.toString() === document.uri.toString();
  // The editor may replace its tab objects at any step, and refuses to close an old one.
  const tabsNow = (): readonly vscode.Tab[] => vscode.window.tabGroups.activeTabGroup.tabs;
  const { activeTab } = vscode.window.tabGroups.activeTabGroup;
  const wasOpen = tabsNow().some(shows);
  await vscode.window.showTextDocument(document, { preview: false });
  await vscode.commands.executeCommand(command);
  if (shows(activeTab)) return;
  // A review closes when its last hunk is accepted.
  if (tabsNow().some((tab) => tab.label === activeTab?.label))
    await vscode.commands.executeCommand('workbench.action.openPreviousRecentlyUsedEditorInGroup');
  const visited = tabsNow().find(shows);
  if (visited && !wasOpen && !document.isDirty) await vscode.window.tabGroups.close(visited, true);
}
