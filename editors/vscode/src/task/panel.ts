import * as vscode from 'vscode';
import { firstLine } from '../wording';
import { loadPage } from './html';
import type { FromPage, Question } from './messages';

/** Shows a question in an editor's tab, where a plan or a long command has room. */
export class QuestionPanel implements vscode.Disposable {
  private open: { id: number; panel: vscode.WebviewPanel } | undefined;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly receive: (message: FromPage) => void,
  ) {}

  show(question: Question, preserveFocus: boolean): void {
    this.dispose();
    const title = `${question.kind === 'plan' ? 'Plan' : 'Approval'}: ${firstLine(question.asker, 40)}`;
    const panel = vscode.window.createWebviewPanel('tenon.question', title, {
      viewColumn: vscode.ViewColumn.Active,
      preserveFocus,
    });
    this.open = { id: question.id, panel };
    panel.webview.onDidReceiveMessage((message: FromPage) => {
      if (message.type === 'ready') void panel.webview.postMessage(question);
      else this.receive(message);
    });
    loadPage(panel.webview, this.extensionUri, 'panel');
  }

  /** Closes the tab once its question is answered or withdrawn. */
  follow(waiting: { id: number }[]): void {
    if (!waiting.some(({ id }) => id === this.open?.id)) this.dispose();
  }

  dispose(): void {
    this.open?.panel.dispose();
    this.open = undefined;
  }
}
