import * as vscode from 'vscode';
import type { Approval, Decision } from '../protocol';

interface Waiting {
  id: number;
  folder: vscode.WorkspaceFolder;
  approval: Approval;
  settle: (decision: Decision) => void;
}

/** The questions that servers are waiting on. One that is withdrawn is denied. */
export class Approvals {
  waiting: Waiting[] = [];
  private asked = 0;
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly added = new vscode.EventEmitter<number>();
  readonly onDidChange = this.changed.event;
  readonly onDidAsk = this.added.event;

  ask(folder: vscode.WorkspaceFolder, approval: Approval, withdrawn: vscode.CancellationToken): Promise<Decision> {
    return new Promise((settle) => {
      const id = ++this.asked;
      this.waiting.push({ id, folder, approval, settle });
      withdrawn.onCancellationRequested(() => this.answer(id, 'deny'));
      this.changed.fire();
      this.added.fire(id);
    });
  }

  answer(id: number, decision: Decision): void {
    this.waiting.find((question) => question.id === id)?.settle(decision);
    this.waiting = this.waiting.filter((question) => question.id !== id);
    this.changed.fire();
  }
}
