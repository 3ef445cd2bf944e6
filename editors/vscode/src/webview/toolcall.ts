import { element, icon, withCode } from './dom';

const mostOutput = 64 * 1024;

/** How a call ended. A title replaces the one that it began with. */
export interface Ending {
  mark: string;
  title?: string;
  summary?: string;
  detail?: string;
  isUnfolded?: boolean;
}

/** A tool call or a run of Tenon's own, folded to a line. It opens while a command prints, and stays open if it fails. */
export class ToolCall {
  readonly node: HTMLDetailsElement;
  private readonly row = element('summary');
  private readonly output = element('pre', 'output');
  private isTouched = false;

  /** `input` is a command, or another program's arguments. */
  constructor(
    activity: string,
    private readonly title: string,
    private readonly input = '',
  ) {
    this.row.addEventListener('click', () => (this.isTouched = true));
    this.node = element('details', input ? 'call run' : 'call', this.row, element('pre', 'input', input), this.output);
    this.draw('loading', activity);
  }

  print(delta: string): void {
    this.show((this.output.textContent + delta).slice(-mostOutput));
    this.unfold(true);
  }

  finish({ mark, title = this.title, summary, detail, isUnfolded = false }: Ending): void {
    if (detail) this.show(detail);
    this.draw(mark, title, summary);
    this.unfold(isUnfolded);
  }

  private draw(mark: string, title: string, summary?: string): void {
    const words = withCode(title);
    words.className = 'title';
    words.title = title;
    this.row.replaceChildren(icon(mark), words, element('span', 'result', summary), icon('chevron-right'));
    this.node.classList.toggle('bare', !this.input && !this.output.textContent);
  }

  private show(text: string): void {
    const { output } = this;
    const isAtEnd = !this.node.open || output.scrollHeight - output.scrollTop - output.clientHeight < 8;
    output.textContent = text;
    this.node.classList.remove('bare');
    if (isAtEnd) output.scrollTop = output.scrollHeight;
  }

  private unfold(open: boolean): void {
    if (!this.isTouched) this.node.open = open;
  }
}
