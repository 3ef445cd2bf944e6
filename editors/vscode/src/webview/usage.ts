import type { Usage } from '../protocol';

const compact = new Intl.NumberFormat('en', { notation: 'compact' });

function dollars(cost: number): string {
  return cost < 0.005 ? '<$0.01' : `$${cost.toFixed(2)}`;
}

/** What a task has cost, or its tokens where no price is known; and the whole account, for a tooltip. */
export function describeUsage({ inputTokens, outputTokens, cachedTokens, cost, contextTokens, window }: Usage): {
  brief: string;
  full: string;
} {
  const full = [
    `${inputTokens.toLocaleString()} tokens in, ${cachedTokens.toLocaleString()} of them cached`,
    `${outputTokens.toLocaleString()} tokens out`,
    window > 0 && `${Math.round((100 * contextTokens) / window)}% of the model's window is in use`,
    cost ? `About ${dollars(cost)} at list prices` : "The model's price is not known",
  ];
  return {
    brief: cost ? dollars(cost) : `${compact.format(inputTokens + outputTokens)} tokens`,
    full: full.filter(Boolean).join('\n'),
  };
}
