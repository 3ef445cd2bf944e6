import type { FromPage } from '../task/messages';

const host = acquireVsCodeApi();

export function send(message: FromPage): void {
  host.postMessage(message);
}

/** Strings become text nodes, so nothing given here is ever read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag, className = '', ...children: (Node | string | false | undefined)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

export function icon(name: string): HTMLElement {
  const made = element('span', `codicon codicon-${name}${name === 'loading' ? ' codicon-modifier-spin' : ''}`);
  made.ariaHidden = 'true';
  return made;
}

export function button(className: string, message: FromPage, ...children: (Node | string | false | undefined)[]): HTMLButtonElement {
  const made = element('button', className, ...children);
  made.addEventListener('click', ({ detail: clicks }) => {
    // A double click's second half could land on the next question, and allow it unread.
    if (clicks <= 1) send(message);
  });
  return made;
}

/** Gives a control without words its name, for the mouse and for screen readers. */
export function labelled<T extends HTMLElement>(control: T, label: string): T {
  control.title = control.ariaLabel = label;
  return control;
}

/** Makes a function that redraws an element only when its data has changed, which keeps focus and selection. */
export function redrawing<Data>(parent: HTMLElement, draw: (data: Data) => Node[]): (data: Data) => void {
  let drawn: string | undefined;
  return (data) => {
    const key = JSON.stringify([data]);
    if (key !== drawn) parent.replaceChildren(...draw(data));
    drawn = key;
  };
}
