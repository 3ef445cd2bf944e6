import type { Mode } from '../protocol';
import type { ViewState } from '../task/messages';
import { headline, modes } from '../wording';
import { button, element, icon, labelled, send } from './dom';
import type { Transcript } from './transcript';

const compact = new Intl.NumberFormat('en', { notation: 'compact' });

/** The prompt box, with the mode, the model, the token counts and the buttons to send and stop. */
export class Composer {
  private readonly input = element('textarea');
  private readonly mode = labelled(element('select', '', ...Object.entries(modes).map(([value, { label }]) => new Option(label, value))), 'Mode');
  private readonly model = button('link model', { type: 'chooseModel' });
  private readonly tokens = element('span', 'tokens');
  private readonly stop = labelled(button('icon', { type: 'stop' }, icon('debug-stop')), 'Stop');
  private readonly submit = labelled(element('button', 'icon', icon('send')), 'Send (Enter)');
  readonly node = element('div', 'composer', this.input, element('div', 'bar', this.mode, this.model, this.tokens, this.stop, this.submit));

  constructor() {
    this.input.ariaLabel = 'Prompt';
    this.input.rows = 1;
    this.stop.hidden = true;
    this.input.addEventListener('keydown', (event) => {
      if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.send();
    });
    this.submit.addEventListener('click', () => this.send());
    this.mode.addEventListener('change', () => (this.input.placeholder = modes[this.chosenMode].hint));
  }

  update({ task, model }: ViewState): void {
    const isRunning = task?.status === 'running';
    this.stop.hidden = !isRunning;
    this.mode.hidden = task !== undefined;
    this.input.placeholder = task ? (isRunning ? 'Steer the task' : 'Follow up') : modes[this.chosenMode].hint;
    this.model.textContent = headline(model.slice(model.indexOf('/') + 1)) || 'Choose a model';
    this.model.title = model ? `${model}. Choose another model` : '';
  }

  showTokens({ input, output, cached }: Transcript['tokens']): void {
    this.tokens.textContent = input + output > 0 ? `${compact.format(input)} in · ${compact.format(output)} out` : '';
    this.tokens.title = `${input.toLocaleString()} input tokens (${cached.toLocaleString()} cached), ${output.toLocaleString()} output tokens`;
  }

  restore(prompt: string): void {
    this.input.value = [prompt, this.input.value].filter(Boolean).join('\n');
  }

  focus(): void {
    this.input.focus();
  }

  private get chosenMode(): Mode {
    return this.mode.value as Mode;
  }

  private send(): void {
    const prompt = this.input.value.trim();
    if (!prompt) return;
    this.input.value = '';
    send({ type: 'submit', prompt, mode: this.chosenMode });
  }
}
