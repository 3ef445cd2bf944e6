import MarkdownIt from 'markdown-it';

const markdown = new MarkdownIt({ html: false }).disable('image');

markdown.validateLink = (url) => /^https?:\/\//i.test(url);

// A link's words are the model's, so its tooltip tells where it really leads.
markdown.renderer.rules.link_open = (tokens, at, options, _, renderer) => {
  tokens[at]?.attrSet('title', tokens[at].attrGet('href') ?? '');
  return renderer.renderToken(tokens, at, options);
};

/** HTML in which the source's own tags, images and links, except those to the web, are plain text. */
export function renderMarkdown(source: string): string {
  return markdown.render(source);
}
