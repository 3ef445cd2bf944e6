import * as vscode from 'vscode';
import { registerCommands } from '../notify';
import type { Projects } from '../projects';
import type { Mode } from '../protocol';
import { complete, selectionIn } from './attach';
import type { Attachment } from './messages';
import type { TaskView } from './view';

const patienceMs = 10_000;

/** The prompt box under the selection. It is an empty comment thread, the one stable way to put an input in an editor. */
export function registerInlinePrompt(projects: Projects, view: TaskView): vscode.Disposable {
  const controller = vscode.comments.createCommentController('tenon', 'Tenon');
  controller.options = {
    prompt: 'Tell Tenon what to do',
    placeHolder: 'Describe a change, or ask about this code. @ attaches a file.',
  };
  let open: { thread: vscode.CommentThread; selection: Attachment; offered: Map<string, Attachment> } | undefined;

  async function close(): Promise<void> {
    open?.thread.dispose();
    open = undefined;
    await vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
  }

  const submit =
    (mode: Mode) =>
    async ({ text }: vscode.CommentReply): Promise<void> => {
      if (!text.trim() || !open) return;
      const mentioned = [...open.offered]
        .filter(([mention]) => `${text} `.includes(`${mention} `))
        .map(([, file]) => file);
      const context = [open.selection, ...mentioned];
      await close();
      await view.start({ prompt: text, mode, context }, { text, mode, attachments: mentioned });
    };

  async function provideCompletionItems(
    document: vscode.TextDocument,
    position: vscode.Position,
  ): Promise<vscode.CompletionList | undefined> {
    const box = open;
    const project = box && projects.containing(box.thread.uri);
    const word = /(?:^\/|(?<=^|\s)@)\S*$/.exec(
      document.getText(new vscode.Range(0, 0, position.line, position.character)),
    )?.[0];
    if (!project || !word || document.uri.authority !== controller.id) return undefined;
    const range = new vscode.Range(position.translate(0, -word.length), position);
    const items = (await complete(project, word)).map(({ text, label, description, attachment }, at) => {
      if (attachment) box.offered.set(text, attachment);
      const kind = attachment ? vscode.CompletionItemKind.File : vscode.CompletionItemKind.Event;
      // The server has matched and sorted them.
      const order = { filterText: word, sortText: String(at).padStart(4) };
      return Object.assign(
        new vscode.CompletionItem({ label, description }, kind),
        { insertText: `${text} `, range },
        order,
      );
    });
    return new vscode.CompletionList(items, true);
  }

  return vscode.Disposable.from(
    controller,
    vscode.languages.registerCompletionItemProvider({ scheme: 'comment' }, { provideCompletionItems }, '@', '/'),
    registerCommands({
      'tenon.prompt': async () => {
        const editor = vscode.window.activeTextEditor;
        if (!editor || !projects.containing(editor.document.uri))
          return vscode.commands.executeCommand('tenon.newTask');
        open?.thread.dispose();
        const selection = selectionIn(editor.document.uri, editor.selection);
        const thread = controller.createCommentThread(editor.document.uri, editor.selection, []);
        thread.label = `Tenon · ${selection.name}`;
        thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
        open = { thread, selection, offered: new Map() };
        return focusBox(controller);
      },
      'tenon.prompt.edit': submit('edit'),
      'tenon.prompt.ask': submit('ask'),
      'tenon.prompt.plan': submit('plan'),
      'tenon.prompt.cancel': close,
    }),
  );
}

/** Gives the keyboard to the box that is about to open. Its document is the only sign that it has. */
async function focusBox(controller: vscode.CommentController): Promise<void> {
  let listener: vscode.Disposable | undefined;
  const hasOpened = await new Promise<boolean>((resolve) => {
    setTimeout(resolve, patienceMs, false);
    listener = vscode.workspace.onDidOpenTextDocument(({ uri }) => uri.authority === controller.id && resolve(true));
  });
  listener?.dispose();
  if (!hasOpened) return;
  // A round trip, after which the editor has finished drawing it.
  await vscode.commands.executeCommand('noop');
  await vscode.commands.executeCommand('workbench.action.focusCommentOnCurrentLine');
  await vscode.commands.executeCommand('widgetNavigation.focusNext');
}
