import { send } from './dom';
import { fileName } from './markdown';

/** A path with a dot in its last part, and perhaps a line. */
const likelyFile = /((?:\/?[\w.@-]+\/)*[\w.@-]*\w\.[A-Za-z]\w*(?::\d+)?)/;

/** Turns the names of the project's files into links. Only the extension knows which words are such names. */
export class FileLinks {
  private readonly found = new Set<string>();
  private readonly asked = new Set<string>();

  constructor(private readonly root: HTMLElement) {
    const open = (event: Event): void => {
      const { name, line } = (event.target as HTMLElement).closest<HTMLElement>('.file')?.dataset ?? {};
      if (!name) return;
      // Or the row that holds the link would fold.
      event.preventDefault();
      send({ type: 'openFile', name, line: line ? Number(line) : undefined });
    };
    root.addEventListener('click', open);
    root.addEventListener('keydown', (event) => event.key === 'Enter' && open(event));
  }

  /** Marks what looks like a file's name in an element's text, outside its code blocks, links and commands. */
  search(parent: HTMLElement): void {
    const walker = document.createTreeWalker(parent, NodeFilter.SHOW_TEXT);
    const texts: Text[] = [];
    while (walker.nextNode()) texts.push(walker.currentNode as Text);
    for (const text of texts.filter(({ parentElement }) => !parentElement?.closest('pre, a, .name, .run'))) {
      const parts = text.data.split(likelyFile);
      if (parts.length > 1)
        text.replaceWith(...parts.map((part, at) => (at % 2 === 1 ? fileName(part.replace(/^@/, ''), part) : part)));
    }
    const names = new Set(this.link(parent).filter((name) => !this.asked.has(name)));
    names.forEach((name) => this.asked.add(name));
    if (names.size > 0) send({ type: 'findFiles', names: [...names] });
  }

  add(names: string[]): void {
    names.forEach((name) => this.found.add(name));
    this.link(this.root);
  }

  /** A call may have made a file that was missing. */
  forgetMissing(): void {
    this.asked.clear();
  }

  /** Returns the names that are not known to be files. */
  private link(parent: HTMLElement): string[] {
    return [...parent.querySelectorAll<HTMLElement>('.name:not(.file)')].flatMap((words) => {
      const { name = '' } = words.dataset;
      if (!this.found.has(name)) return [name];
      words.classList.add('file');
      Object.assign(words, { role: 'link', tabIndex: 0, title: `Open ${name}` });
      return [];
    });
  }
}
