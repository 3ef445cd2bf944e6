import assert from 'node:assert/strict';
import { test } from 'node:test';
import { describeUsage } from '../src/webview/usage';

const usage = { inputTokens: 16_000, outputTokens: 60, cachedTokens: 0, contextTokens: 8000, window: 32_000 };

test('a task shows its cost where the price is known, and otherwise its tokens', () => {
  const briefs = [0.126, 0.001, undefined].map((cost) => describeUsage({ ...usage, cost }).brief);
  assert.deepEqual(briefs, ['$0.13', '<$0.01', '16K tokens']);
  assert.match(describeUsage(usage).full, /25% of the model's window/);
});
