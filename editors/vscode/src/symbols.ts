import * as vscode from 'vscode';
import { inBackground, messageOf } from './notify';
import type { Project } from './project';
import { withoutIcons } from './wording';

const mostResults = 100;

interface FoundSymbol {
  path: string;
  name: string;
  kind: string;
  startLine: number;
}
interface Item extends vscode.QuickPickItem {
  symbol?: FoundSymbol;
}

/** A quick pick that searches the project's definitions afresh at each keystroke. */
export function searchSymbols(project: Project): void {
  const picker = vscode.window.createQuickPick<Item>();
  picker.placeholder = `Search for a definition in ${project.folder.name}`;
  let search: vscode.CancellationTokenSource | undefined;

  async function update(query: string): Promise<void> {
    search?.cancel();
    const { token } = (search = new vscode.CancellationTokenSource());
    picker.busy = true;
    const items = query ? await find(project, query, token).catch((error: unknown) => [remark(messageOf(error))]) : [];
    if (token.isCancellationRequested) return;
    picker.items = items;
    picker.busy = false;
  }

  picker.onDidChangeValue((value) => void update(value.trim()));
  picker.onDidAccept(() => {
    const symbol = picker.selectedItems[0]?.symbol;
    if (!symbol) return;
    picker.hide();
    const selection = new vscode.Range(symbol.startLine - 1, 0, symbol.startLine - 1, 0);
    inBackground(() =>
      vscode.window.showTextDocument(vscode.Uri.joinPath(project.folder.uri, symbol.path), { selection }),
    );
  });
  picker.onDidHide(() => {
    search?.cancel();
    picker.dispose();
  });
  picker.show();
}

async function find(project: Project, name: string, token: vscode.CancellationToken): Promise<Item[]> {
  const call = { name: 'find_symbol', arguments: { name, match: 'fuzzy', max_results: mostResults } };
  const result = await project.server.request('tenon/tool/call', call, token);
  if (!result.data) return [remark(result.text)];
  const items = (result.data as { symbols: FoundSymbol[] }).symbols.map((symbol) => ({
    symbol,
    label: withoutIcons(symbol.name),
    description: withoutIcons(`${symbol.path}:${symbol.startLine}`),
    iconPath: new vscode.ThemeIcon(`symbol-${symbol.kind.replace(/(?<=enum|type)(?=member|parameter)/, '-')}`),
    // The server has matched it, by looser rules than the picker's.
    alwaysShow: true,
  }));
  return items.length > 0 ? items : [remark('No matching definitions')];
}

function remark(text: string): Item {
  return { label: withoutIcons(text), alwaysShow: true };
}
