import * as vscode from 'vscode';
import type { Project } from '../project';
import type { Projects } from '../projects';
import { size, verdicts, withoutIcons } from '../wording';
import { allChangesets, filesOf, hunksOf, isConflict, type Choice, type FileChoice, type HunkChoice } from './choice';
import { reviewedNow } from './diffs';
import { describeHunk } from './items';
import { hunkAt } from './lines';
import { saveProposal } from './save';
import { changesIn, schemes } from './uris';

/** Works out what a command from the keyboard is about: what the person is looking at, else what they pick. */
export class Focus {
  constructor(private readonly projects: Projects) {}

  async changeset(): Promise<Choice | undefined> {
    const reviewed = reviewedNow(this.projects);
    if (reviewed) return reviewed;
    await this.projects.load();
    return pickUnlessOne(allChangesets(this.projects), 'No changes are waiting for review.', ({ changeset }) => ({
      label: changeset.title,
      description: `${verdicts[changeset.tested].label} · ${size(changeset)}`,
    }));
  }

  async file(): Promise<FileChoice | undefined> {
    const [shown, ...others] = (await this.inEditor()).files;
    if (shown && others.length === 0) return shown;
    const parent = await this.changeset();
    return parent && pick(filesOf(parent), ({ file }) => ({ label: file.path }));
  }

  async hunk(): Promise<HunkChoice | undefined> {
    const [atCursor, ...others] = (await this.inEditor()).hunks;
    if (atCursor && others.length === 0) return atCursor;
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
    return atCursor ?? pickUnlessOne(allChangesets(this.projects).flatMap(hunksOf).filter(isConflict), 'There are no conflicts.', hunkItem);
  }

  async undoable(): Promise<{ project: Project; id: string } | undefined> {
    await this.projects.load();
    const all = this.projects.all.flatMap((project) => project.undoable.map((entry) => ({ project, ...entry })));
    const reviewed = all.find(({ id }) => id === reviewedNow(this.projects)?.changeset.id);
    return reviewed ?? pickUnlessOne(all, 'Nothing has been accepted that can be undone.', ({ title }) => ({ label: title }));
  }

  private async inEditor(): Promise<{ files: FileChoice[]; hunks: HunkChoice[] }> {
    const editor = vscode.window.activeTextEditor;
    if (!editor) return { files: [], hunks: [] };
    const { document, selection } = editor;
    // Until edits to a proposal are saved, its hunks are not on the lines where the person sees them.
    if (document.uri.scheme === schemes.proposed) await saveProposal(document);
    const { files, side } = changesIn(this.projects, document.uri);
    const hunks = files.flatMap((choice) => {
      const hunk = hunkAt(choice.file, side, selection.active.line);
      return hunk ? [{ ...choice, hunk }] : [];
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

async function pickUnlessOne<T>(choices: T[], ifNone: string, describe: (choice: T) => vscode.QuickPickItem): Promise<T | undefined> {
  if (choices.length === 0) void vscode.window.showInformationMessage(ifNone);
  return choices.length > 1 ? pick(choices, describe) : choices[0];
}
