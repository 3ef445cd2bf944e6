import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { chromium, type Browser } from 'playwright-core';
import { CodeServer, which, write } from './codeserver';
import { Model, type Reply } from './model';
import { eventually, patienceMs, Workbench } from './workbench';

const chromiumFlags = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

const editorSettings = {
  // Nothing may leave the machine.
  'telemetry.telemetryLevel': 'off',
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'remote.autoForwardPorts': false,
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'git.enabled': false,
  // Nothing may act by itself, or cover what a test is about to click.
  'files.autoSave': 'off',
  'security.workspace.trust.startupPrompt': 'never',
  'editor.quickSuggestions': { other: 'off' },
  'editor.hover.enabled': 'off',
  'editor.minimap.enabled': false,
  'workbench.hover.delay': patienceMs,
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.quickOpen.closeOnFocusLost': false,
  'workbench.reduceMotion': 'on',
  'window.autoDetectColorScheme': true,
  '[json]': { 'editor.formatOnSave': true },
};

export interface Setup {
  files: Record<string, string>;
  settings?: object;
  /** The workspace starts untrusted, and with no model. */
  isFirstUse?: boolean;
}

/** The packaged extension in a real code-server and browser, on a workspace of the folders `shop` and `blog`. */
export class Session {
  readonly model = new Model();
  readonly scratch = realpathSync(mkdtempSync(join(tmpdir(), 'tenon-vscode-')));
  readonly codeServer = new CodeServer(join(this.scratch, 'home'));
  private browser: Browser | undefined;
  private first: Workbench | undefined;
  private url = '';

  get ui(): Workbench {
    assert.ok(this.first, 'The session has not started.');
    return this.first;
  }

  async start({ files, settings = {}, isFirstUse = false }: Setup): Promise<void> {
    const vsix = process.env.TENON_VSIX;
    assert.ok(vsix, 'TENON_VSIX is not set. Run these tests with "make test-vscode".');
    for (const [path, text] of Object.entries(files)) write(join(this.scratch, path), text);
    const workspace = join(this.scratch, 'demo.code-workspace');
    const unwanted = { 'tenon.server.path': 'not-the-server', 'tenon.shell.allow': ['touch'] };
    write(workspace, JSON.stringify({ folders: [{ path: 'shop' }, { path: 'blog' }], settings: unwanted }));

    await this.model.listen();
    const model = {
      'tenon.model.provider': 'openai',
      'tenon.model.baseUrl': this.model.url,
      'tenon.model.name': 'scripted',
    };
    this.codeServer.configure('User', editorSettings);
    this.codeServer.configure('Machine', { ...(!isFirstUse && model), ...settings });
    await this.codeServer.install(vsix);
    const url = await this.codeServer.start(...(isFirstUse ? [] : ['--disable-workspace-trust']));
    this.url = `${url}?workspace=${encodeURIComponent(workspace)}`;
    this.browser = await chromium.launch({
      executablePath: which('chromium'),
      args: chromiumFlags,
      timeout: patienceMs,
    });
    this.first = await this.openWindow(isFirstUse ? { width: 1400, height: 900 } : undefined);
    if (!isFirstUse) await this.first.status('Tenon').waitFor();
  }

  /** A window of its own on the workspace, by default the size of a small laptop's. */
  async openWindow(viewport = { width: 1280, height: 680 }): Promise<Workbench> {
    assert.ok(this.browser);
    const context = await this.browser.newContext({
      viewport,
      colorScheme: 'dark',
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    context.setDefaultTimeout(patienceMs);
    await context.route(
      ({ hostname }) => hostname !== '127.0.0.1',
      (route) => route.abort(),
    );
    const page = await context.newPage();
    await page.goto(this.url);
    return new Workbench(page);
  }

  /** Starts an edit with these replies, and waits until its change is listed. */
  async propose(prompt: string, ...replies: Reply[]): Promise<void> {
    this.model.script(...replies);
    await this.ui.start('Edit', prompt);
    await this.ui.turnEnds();
    await this.ui.row(prompt).waitFor();
  }

  onDisk(path: string): string {
    return readFileSync(join(this.scratch, path), 'utf8');
  }

  becomes(path: string, text: string): Promise<void> {
    return eventually(() => assert.equal(this.onDisk(path), text));
  }

  /** Waits until the editor has copied unsaved text aside, which it does a second after the typing. */
  backsUp(text: string): Promise<void> {
    return eventually(() => execFileSync('grep', ['-rqsF', text, join(this.scratch, 'home/data/User/Backups')]));
  }

  /** Runs git in `shop`. */
  git(...args: string[]): string {
    const env = { PATH: process.env.PATH, HOME: join(this.scratch, 'home') };
    return execFileSync('git', args, { cwd: join(this.scratch, 'shop'), env, encoding: 'utf8' });
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    await this.codeServer.stop();
    this.model.close();
    // The shared server outlives its last client for a moment, and stores its state as it goes.
    await eventually(() => rmSync(this.scratch, { recursive: true, force: true }));
  }
}

/**
 * Gives a file's cases one window, since starting one takes longer than any of them.
 * A case that fails leaves a picture of the window, and spares the later ones their time-outs.
 */
export function inOneWindow(setup: Setup): {
  session: Session;
  step: (name: string, run: (ui: Workbench) => Promise<void>) => void;
} {
  const session = new Session();
  let hasFailed = false;
  before(() => session.start(setup));
  after(() => session.stop());
  const step = (name: string, run: (ui: Workbench) => Promise<void>): void =>
    void test(name, async () => {
      assert.ok(!hasFailed, 'An earlier case failed.');
      try {
        await run(session.ui);
      } catch (error) {
        hasFailed = true;
        const path = join(tmpdir(), 'tenon-vscode-failure.png');
        await session.ui.page.screenshot({ path });
        throw new Error(`The window is pictured in ${path}.`, { cause: error });
      }
    });
  return { session, step };
}
