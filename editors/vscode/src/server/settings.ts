import * as vscode from 'vscode';
import { contributes } from '../../package.json';

/** How to start a server. A running one can take new settings, but not a new binary or key. */
export interface Launch {
  binary: string;
  env: Record<string, string>;
  settings: Record<string, unknown>;
}

const keyVariable = 'TENON_API_KEY';

const serverKeys = Object.keys(contributes.configuration.properties)
  .map((id) => id.slice('tenon.'.length))
  .filter((key) => key !== 'server.path');

/** The person's own value. A workspace's never counts, and a default would hide the config file's. */
function ownSetting(key: string): unknown {
  return vscode.workspace.getConfiguration('tenon').inspect(key)?.globalValue;
}

export function ownText(key: string): string {
  const value = ownSetting(key);
  return typeof value === 'string' ? value : '';
}

/** A key is stored under its endpoint, so that a change of endpoint never sends it elsewhere. */
export function secretName(provider: string, baseUrl: string): string {
  return `key ${provider} ${baseUrl}`;
}

export async function readLaunch(context: vscode.ExtensionContext): Promise<Launch> {
  // null lifts a value that the server was given earlier.
  const values = new Map(serverKeys.map((key) => [key, ownSetting(key) ?? null]));
  const baseUrl = ownText('model.baseUrl');
  const key = ownText('model.apiKeyEnv')
    ? undefined
    : await context.secrets.get(secretName(ownText('model.provider'), baseUrl));
  if (key) values.set('model.apiKeyEnv', keyVariable).set('model.baseUrl', baseUrl);
  return {
    binary: ownText('server.path') || context.asAbsolutePath('dist/tenon'),
    env: key ? { [keyVariable]: key } : {},
    settings: nest(values),
  };
}

function nest(values: Map<string, unknown>): Record<string, unknown> {
  const root: Record<string, unknown> = {};
  for (const [key, value] of values) {
    const groups = key.split('.');
    const name = groups.pop() ?? key;
    groups.reduce((table, group) => (table[group] ??= {}) as Record<string, unknown>, root)[name] = value;
  }
  return root;
}
