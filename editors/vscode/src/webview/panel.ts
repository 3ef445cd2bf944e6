// The page of an editor tab that shows one question.
import type { Question } from '../task/messages';
import { send } from './dom';
import { questionCard } from './question';

window.addEventListener('message', ({ data }: MessageEvent<Question>) =>
  document.body.replaceChildren(questionCard(data)),
);
send({ type: 'ready' });
