import type { Completion } from '../task/messages';
import { element, icon, send } from './dom';

/** A command at the very start, or a file after white space. */
const wordAtEnd = /(?:^\/|(?<=^|\s)@)\S*$/;

/** The list above the prompt box that finishes an @file or a /command. */
export class Completer {
  readonly node = element('div', 'completions');
  private completions: Completion[] = [];
  private chosen = 0;

  constructor(
    private readonly input: HTMLTextAreaElement,
    private readonly onTake: (completion: Completion) => void,
  ) {
    Object.assign(this.node, { id: 'completions', role: 'listbox' });
    input.setAttribute('aria-controls', this.node.id);
    input.addEventListener('input', () => {
      const { word } = this;
      if (word) send({ type: 'complete', word });
      else this.close();
    });
    input.addEventListener('blur', () => this.close());
    input.addEventListener('click', () => this.close());
  }

  /** An answer for a word that has changed since is dropped. */
  offer(word: string, completions: Completion[]): void {
    if (word !== this.word) return;
    this.completions = completions;
    this.choose(0);
  }

  /** It is false for a key that the list has no use for. */
  handle({ key }: KeyboardEvent): boolean {
    const { completions, chosen, word } = this;
    const completion = completions[chosen];
    if (!completion || !word) return false;
    if (key === 'ArrowDown' || key === 'ArrowUp')
      this.choose((chosen + (key === 'ArrowDown' ? 1 : completions.length - 1)) % completions.length);
    else if (key === 'Enter' || key === 'Tab') this.take(completion);
    else if (key === 'Escape') this.close();
    else return false;
    return true;
  }

  close(): void {
    this.completions = [];
    this.choose(0);
  }

  private get word(): string | undefined {
    return wordAtEnd.exec(this.input.value.slice(0, this.input.selectionStart))?.[0];
  }

  private take(completion: Completion): void {
    const end = this.input.selectionStart;
    this.input.setRangeText(`${completion.text} `, end - (this.word?.length ?? 0), end, 'end');
    this.close();
    this.onTake(completion);
  }

  private choose(chosen: number): void {
    this.chosen = chosen;
    const rows = this.completions.map((completion, at) => {
      const { label, description, attachment } = completion;
      const row = element(
        'div',
        'row',
        icon(attachment ? 'file' : 'zap'),
        element('span', 'label', label),
        element('span', 'result', description),
      );
      Object.assign(row, {
        id: `completion-${at}`,
        role: 'option',
        ariaSelected: String(at === chosen),
        title: description,
      });
      row.addEventListener('mousedown', (event) => {
        // The box keeps the keyboard.
        event.preventDefault();
        this.take(completion);
      });
      return row;
    });
    this.node.replaceChildren(...rows);
    this.input.setAttribute('aria-activedescendant', rows[chosen]?.id ?? '');
    rows[chosen]?.scrollIntoView({ block: 'nearest' });
  }
}
