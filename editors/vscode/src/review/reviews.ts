import { posix } from 'node:path';
import * as vscode from 'vscode';
import { coalesce } from '../coalesce';
import { attempt, inBackground, notify } from '../notify';
import type { Project } from '../project';
import type { Projects } from '../projects';
import type { TaskView } from '../task/view';
import { firstLine } from '../wording';
import { hunksOf, type Choice } from './choice';
import { entriesOf, hasText, stopsOf, type Stop } from './entries';
import { addressOf, choiceOf, evidenceUri, sideUri } from './uris';

/** An open multi-file diff. No stable API tells what one holds, so it is known by its label. */
interface Review {
  root: string;
  changesetId: string;
  label: string;
  /** The diffs that it was opened with. It can't be given others, so it is opened again when they change. */
  entries?: string[];
  /** When it last gained a diff unasked. */
  grewAt?: number;
}

const memoryKey = 'reviews';
const mostSteps = 50;
/** A diff that appeared less than this long before a click was not what the person clicked on. */
const noticeMs = 1000;

function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

/** The editor adds the number of files to a label. */
function isTabOf({ label }: Review, tab: vscode.Tab): boolean {
  return tab.label.startsWith(label) && /^( \([^()]*\))?$/.test(tab.label.slice(label.length));
}

function previewIn({ input }: vscode.Tab): vscode.Uri | undefined {
  return input instanceof vscode.TabInputTextDiff
    ? input.modified
    : input instanceof vscode.TabInputText
      ? input.uri
      : undefined;
}

function keysOf(choice: Choice): string[] {
  return entriesOf(choice).map(({ side, file }) => JSON.stringify([side, file.change, file.path, file.from]));
}

/** The tabs that preview changesets. They follow what is pending, and come back after a reload. */
export class Reviews implements vscode.Disposable {
  private reviews: Review[];
  private turn: Promise<unknown> = Promise.resolve();
  private readonly listeners: vscode.Disposable;
  /** Brings the tabs up to date with what is pending. */
  readonly follow = coalesce(() => this.inTurn(() => this.update()));

  constructor(
    private readonly projects: Projects,
    private readonly memory: vscode.Memento,
    private readonly view: TaskView,
  ) {
    // The editor restores a review before any server can fill it, so its entries are not remembered.
    this.reviews = memory.get<Review[]>(memoryKey, []);
    const follow = (): void => inBackground(this.follow);
    const { tabGroups } = vscode.window;
    const inUse = projects.all.filter((project) => this.reviews.some(({ root }) => projects.at(root) === project));
    void this.inTurn(() => attempt(() => Promise.all(inUse.map((project) => project.load()))));
    this.listeners = vscode.Disposable.from(projects.onDidChange(follow), tabGroups.onDidChangeTabs(follow));
    follow();
  }

  /** The changeset that the active tab previews. */
  get active(): Choice | undefined {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    return tab && this.shownIn(tab);
  }

  isInView(changesetId: string): boolean {
    return allTabs().some((tab) => tab.isActive && this.shownIn(tab)?.changeset.id === changesetId);
  }

  /** Whether the review in view lacks a diff that the changeset now has, or did until a moment ago. */
  lacksPartOf(choice: Choice): boolean {
    const review = this.reviews.find(({ changesetId }) => changesetId === choice.changeset.id);
    if (!review || !allTabs().some((tab) => tab.isActive && isTabOf(review, tab))) return false;
    const shown = new Set(review.entries);
    return keysOf(choice).some((key) => !shown.has(key)) || Date.now() - (review.grewAt ?? 0) < noticeMs;
  }

  /** Opens a whole changeset in the multi-file diff editor, or one file or hunk in the ordinary one. */
  async open(choice: Choice, options: vscode.TextDocumentShowOptions = {}): Promise<void> {
    const unseen = hunksOf(choice)
      .filter(({ hunk }) => !hasText(hunk))
      .map(({ file, hunk }) => `${file.path}: ${hunk.note ?? ''}`);
    if (unseen.length > 0) notify('info', `No diff shows these changes. ${unseen.join('; ')}`);
    await (choice.file ? openFile(choice, options) : this.inTurn(() => this.openAll(choice)));
  }

  /** Puts the cursor on the first of these hunks that is still there, else on the first of all. */
  async goTo(project: Project, changesetId: string, hunkIds: string[]): Promise<void> {
    await this.follow();
    const changeset = project.changeset(changesetId);
    if (!changeset || this.active?.changeset.id !== changesetId) return;
    const stops = stopsOf({ project, changeset });
    const ahead = new Set(hunkIds);
    const stop = stops.find(({ hunk }) => ahead.has(hunk.id)) ?? stops[0];
    if (stop) await reveal(stop);
  }

  dispose(): void {
    this.listeners.dispose();
  }

  /** Opening and closing tabs takes several steps, which must not interleave. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.turn.then(work);
    this.turn = done.catch(() => undefined);
    return done;
  }

  private pending({ root, changesetId }: Review): Choice | undefined {
    const project = this.projects.at(root);
    const changeset = project?.changeset(changesetId);
    return project && changeset && { project, changeset };
  }

  private shownIn(tab: vscode.Tab): Choice | undefined {
    const uri = previewIn(tab);
    const review = this.reviews.find((each) => isTabOf(each, tab));
    return uri ? choiceOf(this.projects, uri) : review && this.pending(review);
  }

  private async update(): Promise<void> {
    for (const review of this.reviews) {
      const tab = allTabs().find((each) => isTabOf(review, each));
      const choice = this.pending(review);
      if (!tab || !choice) {
        if (tab) await vscode.window.tabGroups.close(tab, true);
        this.remember(this.reviews.filter((other) => other !== review));
      } else if (tab.isActive && tab.group.isActive && keysOf(choice).join() !== review.entries?.join()) {
        await this.reopen(review, choice);
      }
    }
    const resolved = allTabs().filter((tab) => !tab.isDirty && this.isResolved(tab));
    if (resolved.length > 0) await vscode.window.tabGroups.close(resolved, true);
  }

  /** A review takes the keyboard as it opens, so it waits for a prompt that is being typed, and gives back an empty one. */
  private async reopen({ entries }: Review, choice: Choice): Promise<void> {
    const { promptFocus } = this.view;
    if (promptFocus === 'typing') return;
    const shown = entries && new Set(entries);
    const review = await this.openAll(choice);
    if (shown && keysOf(choice).some((key) => !shown.has(key))) review.grewAt = Date.now();
    if (promptFocus === 'empty') await this.view.page.focus('prompt');
  }

  /** Whether a tab previews one file, of which nothing is left to decide there. */
  private isResolved(tab: vscode.Tab): boolean {
    const uri = previewIn(tab);
    const address = uri && addressOf(this.projects, uri);
    if (!uri || !address?.project.isLoaded) return false;
    const choice = choiceOf(this.projects, uri);
    const isLeft =
      choice &&
      entriesOf(choice).some(
        ({ file, side }) => file.path === address.path && [side, 'current'].includes(address.side),
      );
    return !isLeft;
  }

  private async openAll(choice: Choice): Promise<Review> {
    const { project, changeset } = choice;
    const others = this.reviews.filter(({ changesetId }) => changesetId !== changeset.id);
    const earlier = this.reviews.find((review) => !others.includes(review));
    const label = earlier?.label ?? unusedLabel(`Review: ${firstLine(changeset.title, 40)}`, others);
    const root = project.folder.uri.toString();
    const review: Review = { root, changesetId: changeset.id, label, entries: earlier?.entries };
    this.remember([...others, review]);
    const evidence = evidenceUri(choice);
    const diffs = entriesOf(choice).map(({ file, left, right }) => [vscode.Uri.parse(file.uri), left, right]);
    await vscode.commands.executeCommand('vscode.changes', label, [[evidence, evidence, evidence], ...diffs]);
    review.entries = keysOf(choice);
    // Or the first file opened from it would take its tab.
    await vscode.commands.executeCommand('workbench.action.keepEditor');
    // The earlier one goes last, or its group could close and take the new one's place with it.
    const replaced = allTabs().filter((tab) => isTabOf(review, tab) && !(tab.isActive && tab.group.isActive));
    if (replaced.length > 0) await vscode.window.tabGroups.close(replaced, true);
    this.projects.redraw();
    return review;
  }

  private remember(reviews: Review[]): void {
    this.reviews = reviews;
    void this.memory.update(
      memoryKey,
      reviews.map(({ root, changesetId, label }) => ({ root, changesetId, label })),
    );
  }
}

function unusedLabel(wanted: string, others: Review[]): string {
  let label = wanted;
  for (let n = 2; others.some((other) => other.label === label); n++) label = `${wanted}, ${n}`;
  return label;
}

async function openFile(choice: Choice, options: vscode.TextDocumentShowOptions): Promise<void> {
  const [entry] = entriesOf(choice);
  if (!entry) return;
  const line = stopsOf(choice).find(({ hunk }) => hunk.id === choice.hunk?.id)?.line;
  const selection = line === undefined ? undefined : new vscode.Range(line, 0, line, 0);
  const title = `${posix.basename(entry.file.path)} (${entry.side === 'theirs' ? 'Mine ↔ Theirs' : 'Proposed'})`;
  await vscode.commands.executeCommand('vscode.diff', sideUri(entry, 'current'), sideUri(entry, entry.side), title, {
    selection,
    ...options,
  });
}

async function reveal(stop: Stop): Promise<void> {
  const isThere = (): boolean => vscode.window.activeTextEditor?.document.uri.toString() === stop.uri.toString();
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  if (!isThere() && tab && previewIn(tab)) return openFile(stop, { preview: true });
  // Only this command moves the keyboard to another file of a multi-file diff, and older editors lack it.
  const canStep = !isThere() && (await vscode.commands.getCommands(true)).includes('multiDiffEditor.goToNextChange');
  const steps = canStep
    ? Math.min(2 * stopsOf({ project: stop.project, changeset: stop.changeset }).length + 2, mostSteps)
    : 0;
  for (let step = 0; step < steps && !isThere(); step++)
    await vscode.commands.executeCommand('multiDiffEditor.goToNextChange');
  const editor = vscode.window.activeTextEditor;
  if (!editor || !isThere()) return;
  editor.selection = new vscode.Selection(stop.line, 0, stop.line, 0);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
