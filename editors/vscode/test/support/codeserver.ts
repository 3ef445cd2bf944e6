import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';

const run = promisify(execFile);

export function which(program: string): string {
  const found = process.env.PATH?.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
  if (!found) throw new Error(`${program} is not on PATH. Run these tests with "make test-vscode".`);
  return found;
}

export function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** conda-forge's code-server, with everything that it and Tenon store kept in one folder. */
export class CodeServer {
  private process: ChildProcess | undefined;
  private readonly prefix = dirname(dirname(realpathSync(which('code-server'))));
  private readonly node = join(this.prefix, 'bin/node');
  private readonly args: string[];
  private readonly env: NodeJS.ProcessEnv;

  constructor(private readonly home: string) {
    this.args = [
      join(this.prefix, 'share/code-server/out/node/entry.js'),
      '--user-data-dir',
      join(home, 'data'),
      '--extensions-dir',
      join(home, 'extensions'),
    ];
    this.env = { PATH: process.env.PATH, HOME: home, EXTENSIONS_GALLERY: '{}' };
  }

  /** Adds to the settings. Those of machine scope count only in the machine's file. */
  configure(scope: 'User' | 'Machine', settings: object): void {
    const file = this.settingsFile(scope);
    const earlier = existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as object) : {};
    write(file, JSON.stringify({ ...earlier, ...settings }));
  }

  settingsFile(scope: 'User' | 'Machine'): string {
    return join(this.home, 'data', scope, 'settings.json');
  }

  async install(vsix: string): Promise<void> {
    await run(this.node, [...this.args, '--install-extension', vsix], { env: this.env });
  }

  /** Returns the address that it serves. */
  async start(...more: string[]): Promise<string> {
    const flags = [
      ...more,
      '--bind-addr',
      '127.0.0.1:0',
      '--auth',
      'none',
      '--disable-telemetry',
      '--disable-update-check',
      '--disable-proxy',
    ];
    const child = spawn(this.node, [...this.args, ...flags], {
      env: this.env,
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    this.process = child;
    for await (const line of createInterface(child.stdout)) {
      const url = /listening on (http:\S+)/.exec(line)?.[1];
      if (!url) continue;
      setImmediate(() => child.stdout.resume());
      return url;
    }
    throw new Error('code-server exited before it listened.');
  }

  /** The ids of the Tenon servers that run from this installation. */
  async tenonServers(): Promise<number[]> {
    const { stdout } = await run('ps', ['-A', '-ww', '-o', 'pid=,args=']);
    const own = stdout
      .split('\n')
      .filter((line) => line.includes(join(this.home, 'extensions')) && line.endsWith('/tenon serve'));
    return own.map((line) => parseInt(line));
  }

  async stop(): Promise<void> {
    const child = this.process;
    if (!child?.pid || child.exitCode !== null) return;
    const exited = once(child, 'exit');
    process.kill(-child.pid, 'SIGKILL');
    await exited;
  }
}
