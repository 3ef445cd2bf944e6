import * as vscode from 'vscode';
import { registerCommands } from '../notify';
import type { Projects } from '../projects';
import type { Mode } from '../protocol';
import { contextOf } from './start';
import type { TaskView } from './view';

const patienceMs = 10_000;

/** The prompt box under the selection. It is a new comment, the one stable way to put an input in an editor. */
export function registerInlinePrompt(projects: Projects, view: TaskView): vscode.Disposable {
  // Each box has a controller of its own, since nothing else can close a box that has not been submitted.
  let controller: vscode.CommentController | undefined;

  async function close(): Promise<void> {
    controller?.dispose();
    controller = undefined;
    await vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
  }

  const submit = (mode: Mode) => async ({ thread, text }: vscode.CommentReply): Promise<void> => {
    if (!text.trim()) return;
    const context = contextOf(thread.uri, thread.range);
    await close();
    await view.start({ prompt: text, mode, context });
  };

  return vscode.Disposable.from({ dispose: () => controller?.dispose() }, registerCommands({
    'tenon.prompt': async () => {
      const editor = vscode.window.activeTextEditor;
      if (editor && projects.containing(editor.document.uri)) {
        controller?.dispose();
        controller = vscode.comments.createCommentController('tenon', 'Tenon');
        controller.options = { prompt: 'Tell Tenon what to do', placeHolder: 'Tell Tenon what to change, or ask about this code' };
        if (await openBox(controller, editor)) return;
      }
      await vscode.commands.executeCommand('tenon.newTask');
    },
    'tenon.prompt.edit': submit('edit'),
    'tenon.prompt.ask': submit('ask'),
    'tenon.prompt.plan': submit('plan'),
    'tenon.prompt.cancel': close,
  }));
}

/**
 * Only a box that the editor opens itself takes the keyboard, and it opens one only where comments are allowed.
 * They are allowed just for this moment, or every file's gutter would offer them.
 */
async function openBox(controller: vscode.CommentController, { document, selection }: vscode.TextEditor): Promise<boolean> {
  let isAllowed = true;
  const wasAsked = await new Promise<boolean>((resolve) => {
    setTimeout(resolve, patienceMs, false);
    controller.commentingRangeProvider = {
      provideCommentingRanges: (asked) => {
        if (!isAllowed || asked !== document) return [];
        setTimeout(resolve, 0, true);
        return [new vscode.Range(selection.start.line, 0, selection.end.line, 0)];
      },
    };
  });
  if (wasAsked) {
    // A round trip, after which the editor has taken the answer in.
    await vscode.commands.executeCommand('noop');
    await vscode.commands.executeCommand('workbench.action.addComment');
  }
  isAllowed = false;
  return wasAsked;
}
