import type { Approval, Decision } from '../protocol';
import type { Question } from '../task/messages';
import { visible } from '../wording';
import { button, element, icon } from './dom';

const kinds: Record<Approval['kind'], { heading: string; answers: [string, Decision][] }> = {
  command: { heading: 'Allow this?', answers: [['Allow Once', 'once'], ['Always', 'always'], ['Deny', 'deny']] },
  plan: { heading: 'Approve this plan?', answers: [['Approve', 'once'], ['Deny', 'deny']] },
  continue: { heading: 'Continue the plan?', answers: [['Continue', 'once'], ['Stop', 'deny']] },
};

const places: Record<NonNullable<Approval['where']>, string> = {
  overlay: 'In the shadow, where nothing lasts',
  copy: 'In a private copy of the project',
  network: 'In the shadow, with the network',
  live: 'On your real files, with the network',
};

/** A question in full: nothing in it is cut short or hidden. */
export function questionCard(question: Question): HTMLElement {
  const { id, kind, command, where, cwd, reason, asker } = question;
  const { heading, answers } = kinds[kind];
  const summary = withoutCommand(question);
  const place = where && places[where] + (cwd && cwd !== '.' ? `, from ${cwd}` : '');
  const facts = Object.entries({ Where: place, Why: reason, For: asker }).flatMap(([term, text]) =>
    text ? [element('dt', '', term), element('dd', '', visible(text))] : []);

  const card = element('section', 'question',
    element('h2', '', icon('shield'), heading),
    element('div', 'request',
      command !== undefined && element('pre', 'command', visible(command)),
      summary !== '' && element('p', '', visible(summary))),
    element('dl', '', ...facts),
    element('div', 'answers', ...answers.map(([label, decision], at) => button(at === 0 ? 'primary' : 'secondary', { type: 'answer', id, decision }, label))));
  card.role = 'group';
  card.ariaLabel = heading;
  // The card takes focus, not a button, so that a stray Enter allows nothing.
  card.tabIndex = -1;
  return card;
}

/** A summary may open with words such as "Run live: " and the command, which the card shows apart. */
function withoutCommand({ summary, command }: Question): string {
  const opening = /^(?:Run|Install) [^:\n]*: /.exec(summary)?.[0];
  return opening && command && summary.startsWith(command, opening.length) ? summary.slice(opening.length + command.length).trim() : summary;
}
