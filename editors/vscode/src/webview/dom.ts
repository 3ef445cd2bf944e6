import type { FromPage } from '../task/messages';

type Child = Node | string | false | undefined;

const host = acquireVsCodeApi();

export function send(message: FromPage): void {
  host.postMessage(message);
}

/** Strings become text nodes, so nothing given here is ever read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = '',
  ...children: Child[]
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

/** A button that sends a message to the extension, or calls a function. */
export function button(className: string, action: FromPage | (() => void), ...children: Child[]): HTMLButtonElement {
  const made = element('button', className, ...children);
  made.addEventListener('click', ({ detail: clicks }) => {
    // A double click's second half could land on the next question, and allow it unread.
    if (clicks > 1) return;
    if (typeof action === 'function') action();
    else send(action);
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

/** Tenon's own sentences put commands in backticks. */
export function withCode(text: string): HTMLElement {
  return element(
    'span',
    '',
    ...text.split(/`([^`]+)`/).map((part, at) => (at % 2 === 1 ? element('code', '', part) : part)),
  );
}
