import * as vscode from 'vscode';
import type { Client } from './client';

const gatherMs = 200;

/** Keeps the server told of what other extensions report about the folder's files, for the model to read. */
export function forwardDiagnostics(client: Client, folder: vscode.WorkspaceFolder): vscode.Disposable {
  const root = `${folder.uri.path.replace(/\/$/, '')}/`;
  const unsent = new Map<string, vscode.Uri>();
  let timer: NodeJS.Timeout | undefined;

  function gather(uris: readonly vscode.Uri[]): void {
    for (const uri of uris) {
      if (uri.scheme === 'file' && uri.path.startsWith(root)) unsent.set(uri.toString(), uri);
    }
  }

  function send(): void {
    timer = undefined;
    for (const [uri, parsed] of unsent) {
      const diagnostics = client.code2ProtocolConverter.asDiagnosticsSync(vscode.languages.getDiagnostics(parsed));
      // The client logs a failure, and the next server is told everything afresh.
      client.sendNotification('tenon/diagnostics', { uri, diagnostics }).catch(() => undefined);
    }
    unsent.clear();
  }

  gather(vscode.languages.getDiagnostics().map(([uri]) => uri));
  send();
  const listener = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
    gather(uris);
    timer ??= setTimeout(send, gatherMs);
  });
  return vscode.Disposable.from(listener, { dispose: () => clearTimeout(timer) });
}
