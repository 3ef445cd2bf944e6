import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, type Browser } from 'playwright-core';
import { CodeServer, which, write } from './codeserver';
import { Model } from './model';
import { patienceMs, Workbench } from './workbench';

const chromiumFlags = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic', '--no-first-run'];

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

/** The packaged extension in a real code-server and browser, on a workspace of the folders `shop` and `blog`. */
export class Session {
  readonly model = new Model();
  private readonly scratch = realpathSync(mkdtempSync(join(tmpdir(), 'tenon-vscode-')));
  readonly codeServer = new CodeServer(join(this.scratch, 'home'));
  private browser: Browser | undefined;

  async start(files: Record<string, string>, settings: object): Promise<Workbench> {
    const vsix = process.env.TENON_VSIX;
    assert.ok(vsix, 'TENON_VSIX is not set. Run these tests with "make test-vscode".');
    for (const [path, text] of Object.entries(files)) write(join(this.scratch, path), text);
    const workspace = join(this.scratch, 'demo.code-workspace');
    write(workspace, JSON.stringify({ folders: [{ path: 'shop' }, { path: 'blog' }], settings: { 'tenon.server.path': 'not-the-server', 'tenon.shell.allow': ['touch'] } }));
    this.codeServer.configure('User', editorSettings);
    this.codeServer.configure('Machine', settings);

    await this.model.listen();
    await this.codeServer.install(vsix);
    const url = await this.codeServer.start();
    this.browser = await chromium.launch({ executablePath: which('chromium'), args: chromiumFlags, timeout: patienceMs });
    const context = await this.browser.newContext({ viewport: { width: 1400, height: 900 }, colorScheme: 'dark' });
    context.setDefaultTimeout(patienceMs);
    await context.route(({ hostname }) => hostname !== '127.0.0.1', (route) => route.abort());
    const page = await context.newPage();
    await page.goto(`${url}?workspace=${encodeURIComponent(workspace)}`);
    return new Workbench(page);
  }

  onDisk(path: string): string {
    return readFileSync(join(this.scratch, path), 'utf8');
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    await this.codeServer.stop();
    this.model.close();
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 10 });
  }
}
