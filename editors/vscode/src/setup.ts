import * as vscode from 'vscode';
import { notify } from './notify';
import type { Projects } from './projects';
import { ownText, secretName } from './server/settings';
import { withoutAdvice } from './wording';

const title = 'Tenon: Choose a Model';

const services = [
  { label: 'Anthropic', provider: 'anthropic', isHosted: true },
  { label: 'OpenAI', provider: 'openai', isHosted: true },
  {
    label: 'Another server',
    description: 'Ollama, llama.cpp, OpenRouter or any chat-completions API',
    provider: 'openai',
    isHosted: false,
  },
];

interface ModelChoice {
  provider: string;
  baseUrl: string;
  name: string;
  key: string;
}

/** Asks for a provider, a model and a key, stores them, and tries them. It is true if the model answered. */
export async function chooseModel(projects: Projects, secrets: vscode.SecretStorage): Promise<boolean> {
  const choice = await ask(secrets);
  return choice !== undefined && use(projects, secrets, choice);
}

/** Asks only for the key, if the rest was chosen in the editor. */
export async function changeKey(projects: Projects, secrets: vscode.SecretStorage): Promise<boolean> {
  const chosen = {
    provider: ownText('model.provider'),
    baseUrl: ownText('model.baseUrl'),
    name: ownText('model.name'),
  };
  if (!chosen.provider) return chooseModel(projects, secrets);
  const key = await input({
    title: 'Tenon: Change the API Key',
    prompt: `The API key for ${chosen.baseUrl || chosen.provider}, for the editor's secret storage.`,
    password: true,
    validateInput: required('Paste the key, or press Escape.'),
  });
  return key !== undefined && use(projects, secrets, { ...chosen, key });
}

export async function forgetKey(secrets: vscode.SecretStorage): Promise<void> {
  const name = secretName(ownText('model.provider'), ownText('model.baseUrl'));
  const wasStored = (await secrets.get(name)) !== undefined;
  await secrets.delete(name);
  notify('info', wasStored ? 'The key for this provider is forgotten.' : 'No key is stored for this provider.');
}

async function use(
  projects: Projects,
  secrets: vscode.SecretStorage,
  { provider, baseUrl, name, key }: ModelChoice,
): Promise<boolean> {
  if (key) await secrets.store(secretName(provider, baseUrl), key);
  const settings = vscode.workspace.getConfiguration('tenon.model');
  // Empty values are written too, so that the config file's can't mix with this choice.
  for (const [setting, value] of Object.entries({ baseUrl, provider, name, ...(key && { apiKeyEnv: undefined }) })) {
    await settings.update(setting, value, vscode.ConfigurationTarget.Global);
  }
  await projects.reconfigure();
  return tryModel(projects);
}

async function input(options: vscode.InputBoxOptions): Promise<string | undefined> {
  return (await vscode.window.showInputBox({ title, ignoreFocusOut: true, ...options }))?.trim();
}

function required(question: string): (text: string) => string | undefined {
  return (text) => (text.trim() ? undefined : question);
}

async function ask(secrets: vscode.SecretStorage): Promise<ModelChoice | undefined> {
  const service = await vscode.window.showQuickPick(services, {
    title,
    placeHolder: 'Who serves the model?',
    ignoreFocusOut: true,
  });
  if (!service) return undefined;
  const { provider, isHosted } = service;
  const baseUrl = isHosted
    ? ''
    : await input({
        prompt: "The server's base URL",
        value: ownText('model.baseUrl') || 'http://localhost:11434/v1',
        validateInput: (text) =>
          /^https?:\/\/[^\s/]/.test(text.trim()) ? undefined : 'Enter a URL that starts with http:// or https://.',
      });
  if (baseUrl === undefined) return undefined;

  const isSame = provider === ownText('model.provider') && baseUrl === ownText('model.baseUrl');
  const name = await input({
    prompt: `The model's name${isHosted ? ", or nothing for Tenon's default" : ''}`,
    value: isSame ? ownText('model.name') : '',
    validateInput: isHosted ? undefined : required('Which model should this server run? It has no default.'),
  });
  if (name === undefined) return undefined;

  const otherwise = isHosted ? "use the environment's" : 'send none';
  const ifEmpty = (await secrets.get(secretName(provider, baseUrl))) ? 'keep the stored one' : otherwise;
  const key = await input({
    prompt: `The API key, for the editor's secret storage. Leave it empty to ${ifEmpty}.`,
    password: true,
  });
  return key === undefined ? undefined : { provider, baseUrl, name, key };
}

async function tryModel(projects: Projects): Promise<boolean> {
  const project = projects.all.find(({ server }) => server.inUse) ?? projects.all[0];
  // A server that has yet to restart would try the old key.
  if (!project || project.awaitsRestart) return false;
  const { ok, text, data } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Trying the model' },
    () => project.server.request('tenon/model/test', {}),
  );
  const { fix, advice } = (data ?? {}) as { fix?: string; advice?: string };
  const run = (command: string) => (): unknown => vscode.commands.executeCommand(command);
  if (ok) notify('info', text);
  else if (fix === 'key') notify('error', withoutAdvice(text, advice), { 'Change the Key': run('tenon.changeKey') });
  else notify('error', withoutAdvice(text, advice), { 'Choose Again': run('tenon.chooseModel') });
  return ok;
}
