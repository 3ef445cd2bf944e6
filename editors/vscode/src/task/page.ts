import * as vscode from 'vscode';
import type { FromPage, ToPage } from './messages';

const viewId = 'tenon.task';

/** The webview that holds the task view. */
export class Page implements vscode.WebviewViewProvider, vscode.Disposable {
  private view: vscode.WebviewView | undefined;
  private isReady = false;
  private isOpening = false;
  private readonly deferred: ToPage[] = [];
  private readonly registration = vscode.window.registerWebviewViewProvider(viewId, this, { webviewOptions: { retainContextWhenHidden: true } });

  constructor(private readonly extensionUri: vscode.Uri, private readonly receive: (message: FromPage) => void) {}

  get visible(): boolean {
    return this.view?.visible ?? this.isOpening;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    this.isOpening = false;
    const dist = vscode.Uri.joinPath(this.extensionUri, 'dist', 'page');
    view.webview.options = { enableScripts: true, enableForms: false, enableCommandUris: false, localResourceRoots: [dist] };
    view.webview.onDidReceiveMessage((message: FromPage) => {
      this.isReady ||= message.type === 'ready';
      this.receive(message);
      this.deferred.splice(0).forEach((each) => this.deliver(each));
    });
    view.onDidDispose(() => {
      this.view = undefined;
      this.isReady = false;
    });
    view.webview.html = html(view.webview, dist);
  }

  /** Drops the message if the page isn't ready, since it then asks for all that it shows. */
  post(message: ToPage): void {
    if (this.isReady) void this.view?.webview.postMessage(message);
  }

  /** Keeps the message until the page is ready. */
  deliver(message: ToPage): void {
    if (this.isReady) this.post(message);
    else this.deferred.push(message);
  }

  /** Shows the view, and leaves the keyboard where it is. */
  async reveal(): Promise<void> {
    this.isOpening = !this.view;
    if (this.view) this.view.show(true);
    else await vscode.commands.executeCommand(`${viewId}.focus`, { preserveFocus: true });
  }

  async focus(on: 'prompt' | 'question'): Promise<void> {
    await vscode.commands.executeCommand(`${viewId}.focus`);
    this.deliver({ type: 'focus', on });
  }

  dispose(): void {
    this.registration.dispose();
  }
}

/** The policy lets the page load its own script, style and font and nothing else, not even an image. */
function html(webview: vscode.Webview, dist: vscode.Uri): string {
  const nonce = crypto.randomUUID();
  const url = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src data:">
  <link rel="stylesheet" href="${url('style.css')}">
</head>
<body><script nonce="${nonce}" src="${url('main.js')}"></script></body>
</html>`;
}
