import * as vscode from 'vscode';
import type { Project } from '../project';
import type { ModelInfo } from '../protocol';
import { withoutIcons } from '../wording';

const compact = new Intl.NumberFormat('en', { notation: 'compact' });

interface Item extends vscode.QuickPickItem {
  name?: string;
}

const setup: Item = { label: '$(gear) Choose Another Provider or Default…', alwaysShow: true };

function itemOf({ name, window, inputPrice, outputPrice }: ModelInfo): Item {
  const facts = [
    window && `${compact.format(window)} tokens`,
    inputPrice && `$${inputPrice} in, $${outputPrice ?? 0} out for 1M`,
  ];
  return { name, label: withoutIcons(name), description: facts.filter(Boolean).join(' · ') };
}

/** Asks which of the provider's models one task should use. Any name can be typed. */
export async function pickModel(project: Project): Promise<string | undefined> {
  const { current, models } = await project.server.request('tenon/model/list', {});
  const names = new Set([current, ...project.tasks.map(({ model }) => model ?? ''), ...models.map(({ name }) => name)]);
  const known = [...names]
    .filter(Boolean)
    .map((name) => itemOf(models.find((model) => model.name === name) ?? { name }));
  const picker = vscode.window.createQuickPick<Item>();
  Object.assign(picker, {
    placeholder: 'The model for this task. Pick one, or type its name',
    items: [...known, setup],
  });
  picker.onDidChangeValue((value) => {
    const name = value.trim();
    const typed = name && !names.has(name) ? [{ name, label: withoutIcons(name), description: 'as typed' }] : [];
    picker.items = [...known, ...typed, setup];
  });
  const picked = await new Promise<Item | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0]));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  });
  picker.dispose();
  if (picked === setup) await vscode.commands.executeCommand('tenon.chooseModel');
  return picked?.name;
}
