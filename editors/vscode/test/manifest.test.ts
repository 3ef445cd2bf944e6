import assert from 'node:assert/strict';
import { test } from 'node:test';
import { capabilities, contributes } from '../package.json';

test('a repository can set nothing, and an untrusted one starts nothing', () => {
  const settable = Object.entries(contributes.configuration.properties).filter(([, { scope }]) => scope !== 'machine');
  assert.deepEqual(settable, []);
  assert.equal(capabilities.untrustedWorkspaces.supported, false);
});

test('menus and keys name only declared commands', () => {
  const declared = contributes.commands.map(({ command }) => command);
  const used = [...Object.values(contributes.menus).flat(), ...contributes.keybindings].map(({ command }) => command);
  assert.deepEqual(
    used.filter((command) => !declared.includes(command)),
    [],
  );
});
