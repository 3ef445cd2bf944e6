import type { TaskEvent } from '../protocol';
import { statuses, verdicts } from '../wording';
import { button, element, icon, labelled } from './dom';
import { renderMarkdown } from './markdown';
import { ToolCall } from './toolcall';

/** A run of the model's words or thoughts that is still growing. */
interface Passage { type: 'text' | 'thinking'; source: string; node: HTMLElement }

/** Draws one task's events. */
export class Transcript {
  readonly node = element('div', 'transcript');
  readonly tokens = { input: 0, output: 0, cached: 0 };
  private readonly running = new Map<string, ToolCall>();
  private passage: Passage | undefined;

  add(events: TaskEvent[]): void {
    for (const event of events) this.draw(event);
    this.renderPassage();
  }

  private draw(event: TaskEvent): void {
    switch (event.type) {
      case 'prompt':
        this.append(element('div', 'prompt', event.text));
        break;
      case 'text':
      case 'thinking':
        this.extend(event.type, event.delta);
        break;
      case 'toolCall': {
        const call = new ToolCall(event.name, event.arguments);
        this.running.set(event.callId, call);
        this.append(call.node);
        break;
      }
      case 'toolOutput':
        this.running.get(event.callId)?.print(event.delta);
        break;
      case 'toolResult':
        this.running.get(event.callId)?.finish(event.ok, event.text);
        this.running.delete(event.callId);
        break;
      case 'usage':
        this.tokens.input += event.inputTokens;
        this.tokens.output += event.outputTokens;
        this.tokens.cached += event.cachedTokens ?? 0;
        break;
      case 'notice':
        this.append(element('div', 'remark', icon('info'), withCode(event.message)));
        break;
      case 'done':
        this.running.forEach((call) => call.abandon());
        this.running.clear();
        this.append(ending(event));
    }
  }

  private append(node: HTMLElement): void {
    this.renderPassage();
    this.passage = undefined;
    this.node.append(node);
  }

  private extend(type: Passage['type'], delta: string): void {
    if (this.passage?.type !== type) {
      const node = element('div', 'markdown');
      this.append(type === 'text' ? node : element('details', 'call thinking', element('summary', '', icon('lightbulb'), 'Thinking'), node));
      this.passage = { type, source: '', node };
    }
    this.passage.source += delta;
  }

  private renderPassage(): void {
    if (this.passage) this.passage.node.innerHTML = renderMarkdown(this.passage.source);
  }
}

function ending({ status, message, turn, tested }: TaskEvent & { type: 'done' }): HTMLElement {
  const rewind = labelled(button('icon rewind', { type: 'rewind', turn }, icon('discard')), `Rewind to the end of turn ${turn}`);
  const { icon: mark } = status === 'completed' && tested === 'failed' ? verdicts.failed : statuses[status];
  return element('div', 'remark ending', icon(mark), withCode(message || statuses[status].label), rewind);
}

/** Tenon's own remarks put commands in backticks. */
function withCode(text: string): HTMLElement {
  return element('span', '', ...text.split(/`([^`]+)`/).map((part, at) => (at % 2 === 1 ? element('code', '', part) : part)));
}
