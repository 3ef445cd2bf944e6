// The page of the Task view.
import type { Task } from '../protocol';
import type { Question, ToPage, ViewState } from '../task/messages';
import { count, outcomes, statuses } from '../wording';
import { Composer } from './composer';
import { button, element, icon, labelled, redrawing, send, withCode } from './dom';
import { questionCard } from './question';
import { Transcript } from './transcript';

let transcript = new Transcript();
const welcome = element('div', 'welcome');
const scroller = element('main', '', welcome, transcript.node);
const questions = element('div', 'questions');
const change = element('div', 'change');
const composer = new Composer();

const drawWelcome = redrawing(welcome, (earlier: Task[]) => [
  element('p', '', 'Tenon proposes a change and tests it. Your files stay as they are until you accept.'),
  ...(earlier.length > 0 ? [element('h2', '', 'Earlier tasks')] : []),
  ...earlier.map(({ taskId, title, status, hunks, outcome }) => {
    const judged = status === 'completed' && hunks > 0 ? outcome : undefined;
    return button(
      `row ${judged ?? ''}`,
      { type: 'open', taskId },
      icon((judged ? outcomes[judged] : statuses[status]).icon),
      element('span', 'title', title),
      element('span', 'result', hunks > 0 && count(hunks, 'hunk')),
    );
  }),
]);

// One at a time, oldest first, so that a new question never moves the buttons under the pointer.
const drawQuestion = redrawing(questions, (question?: Question) => (question ? [questionCard(question)] : []));

const drawChange = redrawing(change, (pending: ViewState['change']) => {
  if (!pending) return [];
  const { size, outcome, headline, warnings } = pending;
  const verdict = button(
    `row ${outcome}`,
    { type: 'showOutput' },
    icon(outcomes[outcome].icon),
    element('span', 'title', withCode(headline)),
  );
  verdict.title = `${headline}\nShow the output`;
  const warned =
    warnings.length > 0 &&
    labelled(element('span', 'warned', icon('warning'), String(warnings.length)), warnings.join('\n'));
  return [verdict, element('span', 'size', warned, size), button('primary', { type: 'review' }, 'Review')];
});

function showState(state: ViewState): void {
  welcome.hidden = state.taskId !== undefined;
  scroller.classList.toggle('running', state.task?.status === 'running');
  drawWelcome(state.earlier);
  drawQuestion(state.questions[0]);
  drawChange(state.change);
  composer.update(state);
}

function receive(message: ToPage): void {
  switch (message.type) {
    case 'state':
      showState(message.state);
      break;
    case 'transcript': {
      const old = transcript;
      transcript = new Transcript();
      transcript.add(message.events);
      old.node.replaceWith(transcript.node);
      break;
    }
    case 'events':
      transcript.add(message.events);
      break;
    case 'filesFound':
      transcript.links.add(message.names);
      break;
    case 'drafts':
      composer.drafts.restore(message.drafts);
      break;
    case 'addToDraft':
      composer.add(message.taskId, message.draft);
      break;
    case 'completions':
      composer.completer.offer(message.word, message.completions);
      break;
    case 'focus':
      (message.on === 'question' ? (questions.querySelector('section') ?? composer) : composer).focus();
  }
  composer.showUsage(transcript.usage);
}

// The view follows the end of the transcript, unless the person has scrolled up to read.
let follows = true;
function followEnd(): void {
  if (follows && welcome.hidden) scroller.scrollTop = scroller.scrollHeight;
}

let lastTop = 0;
scroller.addEventListener('scroll', () => {
  const { scrollTop, scrollHeight, clientHeight } = scroller;
  follows = scrollHeight - scrollTop - clientHeight < 24 || (follows && scrollTop >= lastTop);
  lastTop = scrollTop;
});
scroller.addEventListener('click', ({ target }) => {
  // A row that is being unfolded is about to be read.
  if ((target as HTMLElement).closest('details:not([open]) > summary') && !scroller.classList.contains('running'))
    follows = false;
});
new ResizeObserver(followEnd).observe(scroller);

window.addEventListener('message', ({ data }: MessageEvent<ToPage>) => {
  follows ||=
    data.type === 'transcript' ||
    (data.type === 'events' && data.events.some(({ type }) => type === 'prompt' || type === 'waiting'));
  receive(data);
  followEnd();
});

welcome.hidden = true;
scroller.tabIndex = 0;
scroller.ariaLabel = 'Transcript';
questions.ariaLive = 'polite';
document.body.append(scroller, questions, change, composer.node);
send({ type: 'ready' });
