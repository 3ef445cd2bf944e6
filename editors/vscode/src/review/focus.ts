import * as vscode from 'vscode';
import type { Project } from '../project';
import type { Projects } from '../projects';
import { size, withoutIcons } from '../wording';
import {
  allChangesets,
  filesOf,
  hunksOf,
  idsOf,
  isConflict,
  type Choice,
  type FileChoice,
  type HunkChoice,
} from './choice';
import { saveEdits } from './edits';
import { stopsOf } from './entries';
import { evidenceOf } from './evidence';
import { describeHunk } from './items';
import { hunkAt, isShownIn } from './lines';
import type { Proposals } from './proposals';
import type { Reviews } from './reviews';
import { changesIn, schemes } from './uris';

interface Decided {
  project: Project;
  id: string;
  title: string;
}

/** Works out what a command from the keyboard is about: what the person is looking at, else what they pick. */
export class Focus {
  constructor(
    private readonly projects: Projects,
    private readonly reviews: Reviews,
    private readonly proposals: Proposals,
  ) {}

  async changeset(): Promise<Choice | undefined> {
    const reviewed = this.reviews.active;
    if (reviewed) return reviewed;
    await this.projects.load();
    return pickUnlessOne(allChangesets(this.projects), 'No changes are waiting for review.', (choice) => ({
      label: choice.changeset.title,
      description: `${evidenceOf(choice).headline} · ${size(choice.changeset)}`,
    }));
  }

  async file(): Promise<FileChoice | undefined> {
    const [shown, ...others] = (await this.inEditor()).files;
    if (shown && others.length === 0) return shown;
    const parent = await this.changeset();
    return parent && pick(filesOf(parent), ({ file }) => ({ label: file.path }));
  }

  /** In a review with the cursor between hunks, this only goes to the next, so that it is seen before it is decided. */
  async hunk(): Promise<HunkChoice | undefined> {
    const [atCursor, ...others] = (await this.inEditor()).hunks;
    if (atCursor && others.length === 0) return atCursor;
    if (await this.showNextHunk()) return undefined;
    const parent = await this.changeset();
    return parent && pick(hunksOf(parent), hunkItem);
  }

  /** Several hunks, all ticked at first. */
  async hunks(): Promise<HunkChoice[] | undefined> {
    const parent = await this.changeset();
    const items = parent && hunksOf(parent).map((choice) => ({ ...plain(hunkItem(choice)), choice, picked: true }));
    const picked = items && (await vscode.window.showQuickPick(items, { canPickMany: true, matchOnDescription: true }));
    return picked?.map(({ choice }) => choice);
  }

  async conflict(): Promise<HunkChoice | undefined> {
    const atCursor = (await this.inEditor()).hunks.find(isConflict);
    return (
      atCursor ??
      pickUnlessOne(
        allChangesets(this.projects).flatMap(hunksOf).filter(isConflict),
        'There are no conflicts.',
        hunkItem,
      )
    );
  }

  async undoable(): Promise<Decided | undefined> {
    await this.projects.load();
    const all = this.projects.all.flatMap((project) => project.decided.map((entry) => ({ project, ...entry })));
    return this.reviewedOrPicked(
      all.filter(({ canUndo }) => canUndo),
      'Nothing has been accepted that can be undone.',
    );
  }

  async restorable(): Promise<Decided | undefined> {
    await this.projects.load();
    const all = this.projects.all.flatMap((project) => project.decided.map((entry) => ({ project, ...entry })));
    return this.reviewedOrPicked(
      all.filter(({ canRestore }) => canRestore),
      'Nothing has been rejected that can be restored.',
    );
  }

  /** The changeset under review, else only its project, whose latest decision the server knows. */
  async latest(): Promise<{ project: Project; id?: string } | undefined> {
    const { active } = this.reviews;
    const project = active?.project ?? (await this.projects.choose());
    return project && { project, id: active?.changeset.id };
  }

  private async reviewedOrPicked(all: Decided[], ifNone: string): Promise<Decided | undefined> {
    return (
      all.find(({ id }) => id === this.reviews.active?.changeset.id) ??
      pickUnlessOne(all, ifNone, ({ title }) => ({ label: title }))
    );
  }

  /** It is false if the cursor has not reached a hunk that way. */
  private async showNextHunk(): Promise<boolean> {
    const { active } = this.reviews;
    if (!active) return false;
    const editor = vscode.window.activeTextEditor;
    const below = stopsOf(active).filter(
      ({ uri, line }) => uri.toString() === editor?.document.uri.toString() && line > editor.selection.active.line,
    );
    await this.reviews.goTo(active.project, active.changeset.id, idsOf(below));
    return (await this.inEditor()).hunks.length > 0;
  }

  private async inEditor(): Promise<{ files: FileChoice[]; hunks: HunkChoice[] }> {
    const editor = vscode.window.activeTextEditor;
    if (!editor) return { files: [], hunks: [] };
    const { document, selection } = editor;
    // Until edits to a proposal are saved, its hunks are not on the lines where the person sees them.
    if (document.uri.scheme === schemes.proposed) await saveEdits(this.proposals, [document]);
    const { files, side } = changesIn(this.projects, document.uri);
    const hunks = files.flatMap((choice) => {
      const hunk = hunkAt(choice.file, side, selection.active.line);
      // Each side of a preview answers only for the hunks that it shows.
      return hunk && (side === 'current' || isShownIn(side, hunk)) ? [{ ...choice, hunk }] : [];
    });
    return { files, hunks };
  }
}

function hunkItem({ file, hunk }: HunkChoice): vscode.QuickPickItem {
  return { label: describeHunk(hunk), description: `${file.path}:${hunk.range.start.line + 1}` };
}

function plain({ label, description }: vscode.QuickPickItem): vscode.QuickPickItem {
  return { label: withoutIcons(label), description: description && withoutIcons(description) };
}

async function pick<T>(choices: T[], describe: (choice: T) => vscode.QuickPickItem): Promise<T | undefined> {
  const items = choices.map((choice) => ({ ...plain(describe(choice)), choice }));
  return (await vscode.window.showQuickPick(items, { matchOnDescription: true }))?.choice;
}

async function pickUnlessOne<T>(
  choices: T[],
  ifNone: string,
  describe: (choice: T) => vscode.QuickPickItem,
): Promise<T | undefined> {
  if (choices.length === 0) void vscode.window.showInformationMessage(ifNone);
  return choices.length > 1 ? pick(choices, describe) : choices[0];
}
