import type { Approval, Decision } from '../protocol';
import type { Question } from '../task/messages';
import { count, visible } from '../wording';
import { button, element, icon, labelled } from './dom';
import { drawMarkdown } from './markdown';

const kinds: Record<Approval['kind'], { heading: string; answers: [string, Decision][] }> = {
  command: {
    heading: 'Allow this?',
    answers: [
      ['Allow Once', 'once'],
      ['Always', 'always'],
      ['Deny', 'deny'],
    ],
  },
  plan: {
    heading: 'Approve this plan?',
    answers: [
      ['Approve', 'once'],
      ['Deny', 'deny'],
    ],
  },
  continue: {
    heading: 'Continue the plan?',
    answers: [
      ['Continue', 'once'],
      ['Stop', 'deny'],
    ],
  },
};

const places: Partial<Record<string, string>> = {
  overlay: 'In the shadow, where nothing lasts',
  copy: 'In a private copy of the project',
  container: 'In the container, on a copy of the project',
  network: 'In the shadow, with the network',
  live: 'On your real files, with the network',
};

/** A question in full. The answers come last in what scrolls, so none is in view before the end of the request is. */
export function questionCard(question: Question): HTMLElement {
  const { id, kind, command, where, cwd, reason, asker } = question;
  const { heading, answers } = kinds[kind];
  const place = where && (places[where] ?? where) + (cwd && cwd !== '.' ? `, from ${cwd}` : '');
  const facts = Object.entries({ Where: place, Why: reason, For: asker }).flatMap(([term, text]) =>
    text ? [element('dt', '', term), element('dd', '', visible(text))] : [],
  );
  const buttons = answers.map(([label, decision], at) =>
    button(at === 0 ? 'primary' : 'secondary', { type: 'answer', id, decision }, label),
  );
  const lines = command?.trimEnd().split('\n').length ?? 1;

  const body = element(
    'div',
    'body',
    command !== undefined && element('pre', 'command', visible(command)),
    request(question),
    element('dl', '', ...facts),
    element('div', 'answers', ...buttons),
  );
  const card = element(
    'section',
    'question',
    element(
      'h2',
      '',
      icon('shield'),
      heading,
      element('span', 'result', lines > 1 && count(lines, 'line')),
      labelled(button('icon enlarge', { type: 'enlarge', id }, icon('screen-full')), 'Open in an editor tab'),
    ),
    body,
    moreButton(body),
  );
  card.role = 'group';
  card.ariaLabel = heading;
  // The card takes focus, not a button, so that a stray Enter allows nothing.
  card.tabIndex = -1;
  return card;
}

/** With a command, the detail is the summary without it. */
function request({ kind, summary, command, detail }: Question): HTMLElement | false {
  const text = visible(command === undefined ? summary : (detail ?? ''));
  if (kind !== 'plan') return text !== '' && element('p', '', text);
  const plan = element('div', 'markdown');
  drawMarkdown(plan, text);
  return plan;
}

/** Shown for as long as some of the body lies below what is in view. */
function moreButton(body: HTMLElement): HTMLElement {
  const more = button(
    'more',
    () => body.scrollBy({ top: body.clientHeight * 0.8 }),
    icon('chevron-down'),
    'More below',
  );
  const update = (): void => {
    // Without the button, the body has the button's room too.
    more.hidden = body.scrollHeight - body.scrollTop - body.clientHeight - more.offsetHeight < 2;
  };
  body.addEventListener('scroll', update);
  new ResizeObserver(update).observe(body);
  return more;
}
