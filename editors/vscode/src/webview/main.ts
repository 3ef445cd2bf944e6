import type { Task } from '../protocol';
import type { Question, ToPage, ViewState } from '../task/messages';
import { statuses, verdicts } from '../wording';
import { Composer } from './composer';
import { button, element, icon, redrawing, send } from './dom';
import { questionCard } from './question';
import { Transcript } from './transcript';

let transcript = new Transcript();
const welcome = element('div', 'welcome');
const working = element('div', 'remark', icon('loading'), element('span', '', statuses.running.label));
const scroller = element('main', '', welcome, transcript.node, working);
const questions = element('div', 'questions');
const change = element('div', 'change');
const composer = new Composer();

const drawWelcome = redrawing(welcome, (earlier: Task[]) => [
  element('p', '', 'Tenon proposes a change and tests it. Your files stay as they are until you accept.'),
  ...(earlier.length > 0 ? [element('h2', '', 'Earlier tasks')] : []),
  ...earlier.map(({ taskId, title, status }) => button('row', { type: 'open', taskId }, icon(statuses[status].icon), element('span', '', title))),
]);

// One at a time, oldest first, so that a new question never moves the buttons under the pointer.
const drawQuestion = redrawing(questions, (question?: Question) => (question ? [questionCard(question)] : []));

const drawChange = redrawing(change, (pending: ViewState['change']) => {
  if (!pending) return [];
  const { size, tested, testCommand } = pending;
  const verdict = button(`row ${tested}`, { type: 'showOutput' },
    icon(verdicts[tested].icon), element('span', '', verdicts[tested].label, testCommand && element('code', '', testCommand)));
  verdict.title = testCommand ? `Show the output of ${testCommand}` : '';
  return [element('span', 'size', size), button('primary', { type: 'review' }, 'Review'), verdict];
});

function showState(state: ViewState): void {
  welcome.hidden = state.task !== undefined;
  working.hidden = state.task?.status !== 'running' || state.questions.length > 0;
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
    case 'unsent':
      composer.restore(message.prompt);
      break;
    case 'focus':
      (message.on === 'question' ? (questions.querySelector('section') ?? composer) : composer).focus();
  }
  composer.showTokens(transcript.tokens);
}

// The view follows the end of the transcript, unless the person has scrolled up to read.
window.addEventListener('message', ({ data }: MessageEvent<ToPage>) => {
  const follows = data.type === 'transcript' || scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 24;
  receive(data);
  if (follows && welcome.hidden) scroller.scrollTop = scroller.scrollHeight;
});

working.hidden = true;
scroller.tabIndex = 0;
scroller.ariaLabel = 'Transcript';
questions.ariaLive = 'polite';
document.body.append(scroller, questions, change, composer.node);
send({ type: 'ready' });
