import { headline } from '../wording';
import { element, icon } from './dom';

const mostOutput = 64 * 1024;

/** The arguments that say most about a call, in order. */
const telling = ['command', 'pattern', 'name', 'path', 'action'];

/** One tool call, folded to a line. It opens while a command prints, and stays open if the call fails. */
export class ToolCall {
  readonly node: HTMLDetailsElement;
  private mark = icon('loading');
  private readonly output = element('pre', 'output');
  private isTouched = false;

  constructor(name: string, args: unknown) {
    const fields = typeof args === 'object' && args !== null ? (args as Record<string, unknown>) : { arguments: args };
    const subject = telling.map((key) => fields[key]).find((value) => typeof value === 'string') ?? '';
    const summary = element('summary', '', this.mark, element('span', 'name', name), element('span', 'subject', headline(subject, 200)));
    summary.addEventListener('click', () => (this.isTouched = true));
    this.node = element('details', 'call', summary, element('pre', 'arguments', describe(fields)), this.output);
  }

  print(delta: string): void {
    this.show((this.output.textContent + delta).slice(-mostOutput));
    this.unfold(true);
  }

  finish(ok: boolean, text: string): void {
    this.show(text);
    this.unfold(!ok);
    this.setMark(ok ? 'check' : 'error');
  }

  /** For a call whose turn ended without its result. */
  abandon(): void {
    this.setMark('circle-slash');
  }

  private show(text: string): void {
    const { output } = this;
    const isAtEnd = this.node.open && output.scrollHeight - output.scrollTop - output.clientHeight < 8;
    output.textContent = text;
    if (isAtEnd) output.scrollTop = output.scrollHeight;
  }

  private unfold(open: boolean): void {
    if (!this.isTouched) this.node.open = open;
  }

  private setMark(name: string): void {
    const mark = icon(name);
    this.mark.replaceWith(mark);
    this.mark = mark;
  }
}

function describe(fields: Record<string, unknown>): string {
  return Object.entries(fields).map(([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`).join('\n');
}
