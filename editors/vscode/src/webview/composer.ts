import type { Mode, Usage } from '../protocol';
import type { Attachment, Draft, PromptFocus, ViewState } from '../task/messages';
import { modes } from '../wording';
import { Completer } from './completer';
import { button, element, icon, labelled, redrawing, send } from './dom';
import { Drafts, isSameAttachment } from './drafts';
import { readImages } from './images';
import { describeUsage } from './usage';

/** The prompt box, with what is attached, the mode, the model, the cost and the buttons to send and stop. */
export class Composer {
  readonly drafts = new Drafts();
  private state: ViewState | undefined;
  /** A selection that the person took off, or has sent already. */
  private leftOut: Attachment | undefined;
  private toldFocus: PromptFocus = 'outside';

  private readonly input = element('textarea');
  readonly completer = new Completer(this.input, ({ attachment }) => {
    this.change({ text: this.input.value });
    if (attachment) this.add(this.state?.taskId, { attachments: [attachment] });
  });
  private readonly chips = element('div', 'chips');
  private readonly mode = labelled(
    element('select', '', ...Object.entries(modes).map(([value, { label }]) => new Option(label, value))),
    'Mode',
  );
  private readonly model = button('link model', () => send({ type: this.state?.model ? 'pickModel' : 'chooseModel' }));
  private readonly usage = element('span', 'usage');
  private readonly attach = labelled(button('icon', { type: 'pickFiles' }, icon('attach')), 'Attach files or images');
  private readonly stop = labelled(button('icon', { type: 'stop' }, icon('debug-stop')), 'Stop');
  private readonly submit = labelled(
    button('icon', () => this.send(), icon('send')),
    'Send (Enter). Shift+Enter starts a new line',
  );
  readonly node = element(
    'div',
    'composer',
    this.completer.node,
    this.chips,
    this.input,
    element('div', 'bar', this.mode, this.model, this.usage, this.attach, this.stop, this.submit),
  );

  private readonly drawChips = redrawing(this.chips, (names: [name: string, mark: string][]) =>
    names.map(([name, mark], at) =>
      element(
        'span',
        'chip',
        icon(mark),
        element('span', '', name),
        labelled(
          button('icon', () => this.detach(at), icon('close')),
          `Remove ${name}`,
        ),
      ),
    ),
  );

  constructor() {
    const { input, node } = this;
    Object.assign(input, { ariaLabel: 'Prompt', rows: 2 });
    // Until the first state comes, it is not known whose draft the box holds.
    node.hidden = true;
    input.addEventListener('keydown', (event) => this.onKey(event));
    input.addEventListener('input', () => this.change({ text: input.value }));
    for (const type of ['focus', 'blur']) input.addEventListener(type, () => this.tellFocus());
    this.mode.addEventListener('change', () => this.change({ mode: this.mode.value as Mode }));
    input.addEventListener('paste', (event) => this.takeFiles(event, event.clipboardData));
    node.addEventListener('dragover', (event) => event.preventDefault());
    node.addEventListener('drop', (event) => this.takeFiles(event, event.dataTransfer));
  }

  update(state: ViewState): void {
    if (state.taskId !== this.state?.taskId) this.completer.close();
    // A new task starts from the cursor, whatever was sent to another.
    if (!state.taskId && this.state?.taskId) this.leftOut = undefined;
    this.state = state;
    this.node.hidden = false;
    // Once the task has a choice, the box goes back to showing the task's.
    const { mode, model } = this.draft;
    if (mode && mode === state.task?.mode) this.change({ mode: undefined });
    if (model && model === state.task?.model) this.change({ model: undefined });
    this.draw();
  }

  showUsage(usage: Usage | undefined): void {
    const { brief = '', full = '' } = usage ? describeUsage(usage) : {};
    Object.assign(this.usage, { textContent: brief, title: full });
  }

  add(taskId: string | undefined, draft: Partial<Draft>): void {
    const attachments = draft.attachments?.filter((each) => !isSameAttachment(each, this.state?.selection));
    if (attachments?.length !== draft.attachments?.length) this.leftOut = undefined;
    this.drafts.add(taskId, { ...draft, attachments });
    this.draw();
  }

  focus(): void {
    this.input.focus();
  }

  private get draft(): Draft {
    return this.drafts.get(this.state?.taskId);
  }

  private get attachments(): Attachment[] {
    const selection = this.state?.selection;
    return [...(selection && !isSameAttachment(selection, this.leftOut) ? [selection] : []), ...this.draft.attachments];
  }

  private change(changes: Partial<Draft>): void {
    this.drafts.change(this.state?.taskId, changes);
    this.draw();
  }

  private detach(at: number): void {
    const removed = this.attachments[at];
    if (removed === this.state?.selection) this.leftOut = removed;
    this.change({ attachments: this.draft.attachments.filter((each) => each !== removed) });
    this.focus();
  }

  private draw(): void {
    if (!this.state) return;
    const { task, taskId, model: configured } = this.state;
    const {
      text,
      mode = task?.mode ?? 'edit',
      model = task?.model ?? configured.slice(configured.indexOf('/') + 1),
    } = this.draft;
    const isRunning = task?.status === 'running';
    if (this.input.value !== text) this.input.value = text;
    this.input.placeholder = taskId
      ? isRunning
        ? 'Steer the task'
        : 'Follow up'
      : `${modes[mode].hint}. @ for files, /\u00a0for commands`;
    this.mode.value = mode;
    this.model.textContent = model || 'Choose a model';
    this.model.title = model && `${model}. Choose the model for this task`;
    this.stop.hidden = !isRunning;
    this.drawChips(this.attachments.map((each) => [each.name, markOf(each)]));
    this.tellFocus();
  }

  private tellFocus(): void {
    const hasFocus = document.hasFocus() && document.activeElement === this.input;
    const focus = hasFocus ? (this.input.value ? 'typing' : 'empty') : 'outside';
    if (focus !== this.toldFocus) send({ type: 'promptFocus', focus });
    this.toldFocus = focus;
  }

  private onKey(event: KeyboardEvent): void {
    if (event.isComposing || event.shiftKey) return;
    if (this.completer.handle(event)) {
      event.preventDefault();
    } else if (event.key === 'Enter') {
      event.preventDefault();
      this.send();
    }
  }

  private takeFiles(event: Event, transfer: DataTransfer | null): void {
    const files = [...(transfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    const taskId = this.state?.taskId;
    void readImages(files).then((attachments) => this.add(taskId, { attachments }));
  }

  private send(): void {
    const { draft, attachments } = this;
    const text = draft.text.trim();
    if (!text || !this.state) return;
    const { taskId, selection } = this.state;
    send({ type: 'submit', taskId, draft: { ...draft, text, attachments } });
    this.leftOut = selection;
    this.completer.close();
    this.change({ text: '', attachments: [], ...(!taskId && { mode: undefined, model: undefined }) });
  }
}

function markOf({ uri, range }: Attachment): string {
  if (range) return 'selection';
  return /^data:image|\.(png|jpe?g|gif|webp)$/i.test(uri.startsWith('data:') ? uri.slice(0, 20) : uri)
    ? 'file-media'
    : 'file';
}
