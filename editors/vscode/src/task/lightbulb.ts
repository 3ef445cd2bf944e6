import * as vscode from 'vscode';
import { CodeActionRequest } from 'vscode-languageclient/node';
import type { Project } from '../project';
import type { Projects } from '../projects';

const { QuickFix, RefactorRewrite } = vscode.CodeActionKind;

/** Offers the inline prompt and the server's tasks. Only a diagnostic or an outright request starts the server. */
export function registerLightBulb(projects: Projects): vscode.Disposable {
  return vscode.languages.registerCodeActionsProvider(
    { scheme: 'file' },
    {
      async provideCodeActions(document, range, context, token) {
        const project = projects.containing(document.uri);
        if (!project) return [];
        const isInvoked = context.triggerKind === vscode.CodeActionTriggerKind.Invoke;
        const asksServer = project.server.inUse || isInvoked || context.diagnostics.length > 0;
        const actions = asksServer ? await serverActions(project, document, range, context, token) : [];
        if (isInvoked || !range.isEmpty) {
          const prompt = new vscode.CodeAction('Tenon: Prompt…', RefactorRewrite);
          prompt.command = { title: prompt.title, command: 'tenon.prompt' };
          actions.push(prompt);
        }
        return actions;
      },
    },
    { providedCodeActionKinds: [QuickFix, RefactorRewrite] },
  );
}

async function serverActions(
  project: Project,
  document: vscode.TextDocument,
  range: vscode.Range,
  context: vscode.CodeActionContext,
  token: vscode.CancellationToken,
): Promise<(vscode.CodeAction | vscode.Command)[]> {
  const client = await project.server.connect();
  const convert = client.code2ProtocolConverter;
  const params = {
    textDocument: convert.asTextDocumentIdentifier(document),
    range: convert.asRange(range),
    context: convert.asCodeActionContextSync(context),
  };
  const actions = await client
    .sendRequest(CodeActionRequest.type, params, token)
    .catch((error: unknown) => client.handleFailedRequest(CodeActionRequest.type, token, error, null, false));
  return client.protocol2CodeConverter.asCodeActionResult(actions ?? [], token);
}
