import * as vscode from 'vscode';
import { notify } from './notify';
import type { Projects } from './projects';
import { ownText, secretName } from './server/settings';

const title = 'Tenon: Choose a Model';

const services = [
  { label: 'Anthropic', provider: 'anthropic', isHosted: true },
  { label: 'OpenAI', provider: 'openai', isHosted: true },
  { label: 'Another server', description: 'Ollama, llama.cpp, OpenRouter or any chat-completions API', provider: 'openai', isHosted: false },
];

interface ModelChoice { provider: string; baseUrl: string; name: string; key: string }

/** Asks for a provider, a model and a key, stores them, and tries them. */
export async function chooseModel(projects: Projects, secrets: vscode.SecretStorage): Promise<void> {
  const choice = await ask(secrets);
  if (!choice) return;
  const { provider, baseUrl, name, key } = choice;
  if (key) await secrets.store(secretName(provider, baseUrl), key);
  const settings = vscode.workspace.getConfiguration('tenon.model');
  // Empty values are written too, so that the config file's can't mix with this choice.
  for (const [setting, value] of Object.entries({ baseUrl, provider, name, ...(key && { apiKeyEnv: undefined }) })) {
    await settings.update(setting, value, vscode.ConfigurationTarget.Global);
  }
  await projects.reconfigure();
  await tryModel(projects);
}

export async function forgetKey(secrets: vscode.SecretStorage): Promise<void> {
  const name = secretName(ownText('model.provider'), ownText('model.baseUrl'));
  const wasStored = (await secrets.get(name)) !== undefined;
  await secrets.delete(name);
  notify('info', wasStored ? 'The key for this provider is forgotten.' : 'No key is stored for this provider.');
}

async function ask(secrets: vscode.SecretStorage): Promise<ModelChoice | undefined> {
  const input = (options: vscode.InputBoxOptions): Thenable<string | undefined> =>
    vscode.window.showInputBox({ title, ignoreFocusOut: true, ...options }).then((text) => text?.trim());

  const service = await vscode.window.showQuickPick(services, { title, placeHolder: 'Who serves the model?', ignoreFocusOut: true });
  if (!service) return undefined;
  const { provider, isHosted } = service;
  const baseUrl = isHosted ? '' : await input({
    prompt: "The server's base URL",
    value: ownText('model.baseUrl') || 'http://localhost:11434/v1',
    validateInput: (text) => (/^https?:\/\/[^\s/]/.test(text.trim()) ? undefined : 'Enter a URL that starts with http:// or https://.'),
  });
  if (baseUrl === undefined) return undefined;

  const isSame = provider === ownText('model.provider') && baseUrl === ownText('model.baseUrl');
  const name = await input({ prompt: `The model's name${isHosted ? ", or nothing for Tenon's default" : ''}`, value: isSame ? ownText('model.name') : '' });
  if (name === undefined) return undefined;

  const otherwise = isHosted ? "use the environment's" : 'send none';
  const ifEmpty = (await secrets.get(secretName(provider, baseUrl))) ? 'keep the stored one' : otherwise;
  const key = await input({ prompt: `The API key, for the editor's secret storage. Leave it empty to ${ifEmpty}.`, password: true });
  return key === undefined ? undefined : { provider, baseUrl, name, key };
}

async function tryModel(projects: Projects): Promise<void> {
  const project = projects.all.find(({ server }) => server.inUse) ?? projects.all[0];
  if (!project) return;
  const result = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Trying the model' },
    () => project.server.request('tenon/model/test', {}),
  );
  if (result.ok) notify('info', result.text);
  else notify('error', result.text, { 'Choose Again': () => vscode.commands.executeCommand('tenon.chooseModel') });
}
