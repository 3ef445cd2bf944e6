import hljs from 'highlight.js/lib/common';
import MarkdownIt from 'markdown-it';
import { button, element, icon, labelled, send } from './dom';

/** Longer code stays plain, since a block is coloured again each time that it grows. */
const mostColoured = 20_000;
const copiedMs = 1500;

const markdown = new MarkdownIt({
  html: false,
  highlight: (code, language) =>
    code.length < mostColoured && hljs.getLanguage(language)
      ? hljs.highlight(code, { language, ignoreIllegals: true }).value
      : '',
}).disable('image');

const isWeb = (url: string): boolean => /^https?:\/\//i.test(url);

// A link with no scheme may name a file.
markdown.validateLink = (url) => isWeb(url) || /^[\w./%-]+((#L|:)\d[\w-]*)?$/.test(url);

/** Draws Markdown, in which the source's own tags, images and links, except those to the web, are plain text. */
export function drawMarkdown(parent: HTMLElement, source: string): void {
  parent.innerHTML = markdown.render(source);
  for (const link of parent.querySelectorAll('a')) {
    const target = link.getAttribute('href') ?? '';
    // A link's words are the model's, so its tooltip tells where it really leads.
    if (isWeb(target)) link.title = target;
    else link.replaceWith(fileName(markdown.normalizeLinkText(target), ...link.childNodes));
  }
  for (const block of parent.querySelectorAll('pre')) {
    const frame = element('div', 'code', copyButton(block.textContent));
    block.replaceWith(frame);
    frame.prepend(block);
  }
}

/** Words that become a link if the extension finds this file. A line may follow its name, as `:3` or `#L3`. */
export function fileName(place: string, ...words: (Node | string)[]): HTMLElement {
  const [, name = place, line] = /^(.*?)(?:(?:#L|:)(\d+)[\w-]*)?$/.exec(place) ?? [];
  const made = element('span', 'name', ...words);
  Object.assign(made.dataset, { name }, line && { line });
  return made;
}

function copyButton(text: string): HTMLElement {
  const made = button(
    'icon copy',
    () => {
      send({ type: 'copy', text });
      made.replaceChildren(icon('check'));
      setTimeout(() => made.replaceChildren(icon('copy')), copiedMs);
    },
    icon('copy'),
  );
  return labelled(made, 'Copy');
}
