import * as vscode from 'vscode';
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  Message,
  RevealOutputChannelOn,
  ShowMessageNotification,
  type InitializeParams,
  type MessageStrategy,
  type ShowMessageParams,
} from 'vscode-languageclient/node';
import type { Part } from '../protocol';
import { withoutLinks } from '../wording';
import type { Launch } from './settings';

/** The server's messages can quote a repository's files. */
const disarmMessages: MessageStrategy = {
  handleMessage(message, next) {
    if (Message.isNotification(message) && message.method === ShowMessageNotification.method) {
      const params = message.params as ShowMessageParams;
      params.message = withoutLinks(params.message);
    }
    return next(message);
  },
};

/** The connection to one server process. It never restarts by itself. */
export class Client extends LanguageClient {
  constructor(
    folder: vscode.WorkspaceFolder,
    readonly launch: Launch,
    log: vscode.LogOutputChannel,
    onCrash: () => void,
  ) {
    const options = { cwd: folder.uri.fsPath, env: { ...process.env, ...launch.env } };
    super(
      'tenon',
      'Tenon',
      { command: launch.binary, args: ['serve'], options },
      {
        // The server knows best which files are under its root, through links too.
        documentSelector: [{ scheme: 'file' }],
        workspaceFolder: folder,
        initializationOptions: launch.settings,
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        connectionOptions: { messageStrategy: disarmMessages },
        // The light bulb asks for these itself, since it has to work before the server starts.
        middleware: { provideCodeActions: () => [] },
        initializationFailedHandler: () => false,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            onCrash();
            return {
              action: CloseAction.DoNotRestart,
              message: `The server for ${folder.name} exited.`,
              handled: true,
            };
          },
        },
      },
    );
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    const omit: Part[] = ['edit', 'diff', 'changeset'];
    params.capabilities.experimental = { tenon: { approve: true, review: true, save: true, omit } };
  }

  /** Only logs. Whoever needed the server reports the failure, with what to do about it. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
