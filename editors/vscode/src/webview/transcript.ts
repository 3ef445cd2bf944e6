import type { TaskEvent, Usage } from '../protocol';
import { outcomes, statuses, withoutAdvice } from '../wording';
import { button, element, icon, labelled, withCode } from './dom';
import { FileLinks } from './files';
import { drawMarkdown, fileName } from './markdown';
import { ToolCall } from './toolcall';

type Of<Type> = TaskEvent & { type: Type };

/** A run of the model's words or thoughts that is still growing. */
interface Passage {
  type: 'text' | 'thinking';
  source: string;
  node: HTMLElement;
}

/** Draws one task's events. */
export class Transcript {
  private readonly said = element('div', 'said');
  private readonly working = element(
    'div',
    'remark working',
    icon('loading'),
    element('span', '', statuses.running.label),
  );
  private readonly queue = element('div');
  readonly node = element('div', 'transcript', this.said, this.working, this.queue);
  readonly links = new FileLinks(this.node);
  usage: Usage | undefined;
  private readonly running = new Map<string, ToolCall>();
  private readonly waiting = new Map<string | undefined, HTMLElement>();
  private passage: Passage | undefined;

  add(events: TaskEvent[]): void {
    for (const event of events) this.draw(event);
    this.renderPassage();
    this.working.hidden = this.running.size > 0;
  }

  private draw(event: TaskEvent): void {
    switch (event.type) {
      case 'prompt':
        this.waiting.get(event.promptId)?.remove();
        this.append(prompt(event));
        break;
      case 'waiting': {
        const node = waitingPrompt(event);
        this.waiting.set(event.promptId, node);
        this.queue.append(node);
        break;
      }
      case 'withdrawn':
        this.waiting.get(event.promptId)?.remove();
        break;
      case 'text':
      case 'thinking':
        this.extend(event.type, event.delta);
        break;
      case 'toolCall':
        this.begin(event.callId, new ToolCall(event.activity, event.title, inputOf(event)));
        break;
      case 'toolOutput':
        this.running.get(event.callId)?.print(event.delta);
        break;
      case 'toolResult':
        this.end(event.callId, { ...event, mark: event.ok ? 'check' : 'error', isUnfolded: !event.ok });
        break;
      case 'check':
        this.drawCheck(event);
        break;
      case 'usage':
        this.usage = event.total ?? this.usage;
        break;
      case 'notice':
        this.append(element('div', 'remark', icon('info'), withCode(event.message)));
        break;
      case 'done':
        for (const callId of this.running.keys()) this.end(callId, { mark: 'circle-slash' });
        this.append(ending(event));
    }
  }

  /** A run made for comparison may be meant to fail, so a row only says how it went. The evidence judges. */
  private drawCheck({ callId, status, title = '', activity = title, command, delta, ok, text }: Of<'check'>): void {
    if (status === 'running') this.begin(callId, new ToolCall(activity, title, command), 'own');
    const printed = delta ?? text;
    if (printed) this.running.get(callId)?.print(printed);
    if (!status || status === 'running') return;
    // The runner's whole summary would crowd out the title.
    const failures = /\d+ failed/.exec(text ?? '')?.[0] ?? 'failed';
    const summary = status === 'cancelled' ? 'stopped' : ok ? 'passed' : failures;
    this.end(callId, { title: title || undefined, mark: 'beaker', summary });
  }

  private begin(callId: string, call: ToolCall, ...classes: string[]): void {
    this.running.set(callId, call);
    call.node.classList.add(...classes);
    this.append(call.node);
  }

  private end(callId: string, ending: Parameters<ToolCall['finish']>[0]): void {
    const call = this.running.get(callId);
    if (!call) return;
    this.running.delete(callId);
    call.finish(ending);
    this.links.forgetMissing();
    this.links.search(call.node);
  }

  private append(node: HTMLElement): void {
    this.renderPassage();
    this.passage = undefined;
    this.said.append(node);
    this.links.search(node);
  }

  private extend(type: Passage['type'], delta: string): void {
    if (this.passage?.type !== type) {
      const node = element('div', 'markdown');
      this.append(
        type === 'text'
          ? node
          : element('details', 'call thinking', element('summary', '', icon('lightbulb'), 'Thinking'), node),
      );
      this.passage = { type, source: '', node };
    }
    this.passage.source += delta;
  }

  private renderPassage(): void {
    if (!this.passage) return;
    drawMarkdown(this.passage.node, this.passage.source);
    this.links.search(this.passage.node);
  }
}

/** A command in full, or the arguments for an MCP server's tool. A title says enough of any other call. */
function inputOf({ name, arguments: given }: Of<'toolCall'>): string | undefined {
  if (name.includes('__')) return JSON.stringify(given, null, 2);
  const { command } = (given ?? {}) as { command?: unknown };
  return typeof command === 'string' ? command : undefined;
}

function prompt({ text, paths = [] }: Of<'prompt' | 'waiting'>): HTMLElement {
  const attached = paths.map((path) =>
    element('span', 'chip', icon('attach'), fileName(path, path.slice(path.lastIndexOf('/') + 1))),
  );
  return element('div', 'prompt', element('div', 'words', text), element('div', 'chips', ...attached));
}

function waitingPrompt(event: Of<'waiting'>): HTMLElement {
  const { promptId, text } = event;
  const node = prompt(event);
  const withdraw = labelled(
    button('icon', { type: 'withdraw', promptId, text }, icon('close')),
    'Take this prompt back',
  );
  node.classList.add('waiting');
  node.append(
    element('div', 'remark', icon('watch'), element('span', '', "Waiting for the model's next step"), withdraw),
  );
  return node;
}

/** The change's own evidence is shown under the transcript, so this has only its icon. */
function ending({ status, message, remark = '', turn, outcome, fix, advice }: Of<'done'>): HTMLElement {
  const rewind = labelled(
    button('icon rewind', { type: 'rewind', turn }, icon('discard')),
    `Rewind to the end of turn ${turn}`,
  );
  const judged = status === 'completed' && message ? outcome : undefined;
  const words = withCode(withoutAdvice(remark, advice) || statuses[status].label);
  if (fix === 'key') words.append(button('secondary fix', { type: 'changeKey' }, 'Change the Key'));
  if (fix === 'model') words.append(button('secondary fix', { type: 'chooseModel' }, 'Choose a Model'));
  return element(
    'div',
    `remark ending ${judged ?? ''}`,
    icon((judged ? outcomes[judged] : statuses[status]).icon),
    words,
    rewind,
  );
}
