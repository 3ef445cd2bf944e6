import * as vscode from 'vscode';
import { notify, registerCommands } from '../notify';
import { firstLine, withoutIcons } from '../wording';

const lastingMs = 30_000;

/**
 * Tells what a decision did, and offers to take that very one back.
 * An extension can't dismiss a notification, so during a review each notice replaces the last in the status bar.
 */
export class Notices implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('decision', vscode.StatusBarAlignment.Left, -12);
  private takeBack: (() => unknown) | undefined;
  private timer: NodeJS.Timeout | undefined;
  private readonly registration = registerCommands({
    'tenon.takeBackNotice': () => {
      const { takeBack } = this;
      this.clear();
      return takeBack?.();
    },
  });

  show(text: string, isReviewing: boolean, takeBack?: () => unknown): void {
    this.clear();
    if (!isReviewing) {
      notify('info', text, takeBack && { Undo: takeBack });
      return;
    }
    this.takeBack = takeBack;
    Object.assign(this.item, {
      name: 'Tenon Decision',
      text: `${withoutIcons(firstLine(text, 70))}${takeBack ? ' $(discard) Undo' : ''}`,
      tooltip: text,
      command: 'tenon.takeBackNotice',
    }).show();
    this.timer = setTimeout(() => this.clear(), lastingMs);
  }

  dispose(): void {
    this.clear();
    vscode.Disposable.from(this.item, this.registration).dispose();
  }

  private clear(): void {
    clearTimeout(this.timer);
    this.takeBack = undefined;
    this.item.hide();
  }
}
