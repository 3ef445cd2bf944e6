import * as vscode from 'vscode';
import { loadPage } from './html';
import type { FromPage, ToPage } from './messages';

const viewId = 'tenon.task';

/** The webview that holds the task view. */
export class Page implements vscode.WebviewViewProvider, vscode.Disposable {
  private view: vscode.WebviewView | undefined;
  private isReady = false;
  private isOpening = false;
  private readonly deferred: ToPage[] = [];
  private readonly registration = vscode.window.registerWebviewViewProvider(viewId, this, {
    webviewOptions: { retainContextWhenHidden: true },
  });

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly receive: (message: FromPage) => void,
  ) {}

  get visible(): boolean {
    return this.view?.visible ?? this.isOpening;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    this.isOpening = false;
    view.webview.onDidReceiveMessage((message: FromPage) => {
      this.isReady ||= message.type === 'ready';
      this.receive(message);
      this.deferred.splice(0).forEach((each) => this.deliver(each));
    });
    view.onDidDispose(() => {
      this.view = undefined;
      this.isReady = false;
    });
    loadPage(view.webview, this.extensionUri, 'main');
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
