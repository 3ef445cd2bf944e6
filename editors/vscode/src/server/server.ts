import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { DidChangeConfigurationNotification } from 'vscode-languageclient/node';
import { inBackground, messageOf, notify } from '../notify';
import type { Approval, Decision, Requests, SaveParams, TaskEvent } from '../protocol';
import { saveFiles } from '../review/save';
import { Client } from './client';
import { forwardDiagnostics } from './diagnostics';
import { readLaunch } from './settings';

const mostCrashes = 4;
const crashWindowMs = 3 * 60_000;

/** What a server needs from the rest of the extension. */
export interface Host {
  context: vscode.ExtensionContext;
  log: vscode.LogOutputChannel;
  approve(folder: vscode.WorkspaceFolder, approval: Approval, withdrawn: vscode.CancellationToken): Promise<Decision>;
}

/** Owns the life of one folder's client: it starts on first use, and again after a crash. */
export class Server {
  private connection: Promise<Client> | undefined;
  /** What ends with the present process. */
  private attached: vscode.Disposable[] = [];
  private crashes: number[] = [];
  private closed = false;

  private readonly started = new vscode.EventEmitter<void>();
  private readonly changesetChanged = new vscode.EventEmitter<string>();
  private readonly taskEvent = new vscode.EventEmitter<TaskEvent>();
  readonly onDidStart = this.started.event;
  readonly onDidChangeChangeset = this.changesetChanged.event;
  readonly onTaskEvent = this.taskEvent.event;

  constructor(
    private readonly folder: vscode.WorkspaceFolder,
    private readonly host: Host,
  ) {}

  get inUse(): boolean {
    return this.connection !== undefined;
  }

  connect(): Promise<Client> {
    if (this.closed) return Promise.reject(new Error(`${this.folder.name} is no longer open.`));
    return (this.connection ??= this.start());
  }

  async request<M extends keyof Requests>(
    method: M,
    params: Requests[M][0],
    token?: vscode.CancellationToken,
  ): Promise<Requests[M][1]> {
    const client = await this.connect();
    // An undefined token would be sent as a second param.
    return token ? client.sendRequest(method, params, token) : client.sendRequest(method, params);
  }

  /**
   * Hands a running server the latest settings. It is false, and hands over nothing, if they need a restart:
   * a new address with the old key would send that key to the wrong place.
   */
  async reconfigure(): Promise<boolean> {
    const client = await this.connection?.catch(() => undefined);
    if (!client) return true;
    const { binary, env, settings } = await readLaunch(this.host.context);
    if (!client.isRunning()) return true;
    if (binary !== client.launch.binary || !isDeepStrictEqual(env, client.launch.env)) return false;
    await client.sendNotification(DidChangeConfigurationNotification.type, { settings: { tenon: settings } });
    return true;
  }

  async restart(): Promise<void> {
    this.crashes = [];
    // Requests made meanwhile wait, since the old process holds the changesets until it exits.
    this.connection = this.stop().then(() => this.start());
    await this.connection;
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.stop();
  }

  private async start(): Promise<Client> {
    const launch = await readLaunch(this.host.context);
    let isUp = false;
    const client = new Client(this.folder, launch, this.host.log, () => {
      if (isUp) this.recover();
    });
    this.listen(client);
    try {
      await client.start();
    } catch (error) {
      this.detach();
      throw new Error(
        `Tenon could not start ${launch.binary}: ${messageOf(error)}. Check the setting tenon.server.path and the Tenon output channel.`,
        { cause: error },
      );
    }
    isUp = true;
    this.attached.push(forwardDiagnostics(client, this.folder));
    this.host.log.info(`Started ${launch.binary} in ${this.folder.uri.fsPath}.`);
    this.started.fire();
    return client;
  }

  private listen(client: Client): void {
    client.onNotification('tenon/changeset/changed', ({ changesetId }: { changesetId: string }) =>
      this.changesetChanged.fire(changesetId),
    );
    client.onNotification('tenon/task/event', (event: TaskEvent) => this.taskEvent.fire(event));
    client.onRequest('tenon/save', ({ uris }: SaveParams) => saveFiles(uris).then(() => ({})));
    const questions = new Set<vscode.CancellationTokenSource>();
    this.attached.push(new vscode.Disposable(() => questions.forEach((question) => question.cancel())));
    client.onRequest('tenon/approve', async (approval: Approval, token: vscode.CancellationToken) => {
      const question = new vscode.CancellationTokenSource();
      token.onCancellationRequested(() => question.cancel());
      questions.add(question);
      const decision = await this.host.approve(this.folder, approval, question.token);
      questions.delete(question);
      return { decision };
    });
  }

  private async stop(): Promise<void> {
    const client = await this.connection?.catch(() => undefined);
    this.release();
    // The client kills a server that is too slow to exit, and logs that.
    await client?.dispose().catch(() => undefined);
  }

  private recover(): void {
    this.detach();
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < crashWindowMs), now];
    if (this.crashes.length <= mostCrashes) {
      inBackground(() => this.connect());
      return;
    }
    notify('error', `Tenon's server for ${this.folder.name} keeps crashing. Your pending changes are kept.`, {
      Restart: () => this.restart(),
      'Show Log': () => this.host.log.show(),
    });
  }

  private detach(): void {
    this.connection = undefined;
    this.release();
  }

  private release(): void {
    vscode.Disposable.from(...this.attached.splice(0)).dispose();
  }
}
