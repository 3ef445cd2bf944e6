import * as vscode from 'vscode';
import { registerCommands, setContext } from '../notify';
import type { Projects } from '../projects';
import { showOutput, verify, verifyWithCommand } from './checks';
import { allChangesets, hunksOf, isConflict, type Choice, type HunkChoice } from './choice';
import { compare, keepMine, redo, resolve, takeTheirs } from './conflicts';
import { accept, reject, undo } from './decide';
import { openReview, reviewedNow } from './diffs';
import { Focus } from './focus';
import type { Row } from './items';
import { Pages } from './pages';

/** A row or a lens passes a choice, the editor's title bar a URI, and the keyboard nothing. */
type Argument = Choice | Row | vscode.Uri | undefined;

const remarkMs = 3000;

function isChoice(argument: Argument): argument is Choice {
  return argument !== undefined && 'changeset' in argument;
}

/** A command on the choice that it is given, else on the one that `find` comes up with. */
function onOne<T extends Choice>(find: () => Promise<T | undefined>, run: (choice: T) => Promise<void>) {
  return async (argument?: Argument): Promise<void> => {
    const choice = isChoice(argument) ? (argument as T) : await find();
    if (choice) await run(choice);
  };
}

/** The same for a command that takes a selection of rows. A verdict or a failure among them stands for no hunks. */
function onMany(find: () => Promise<Choice | Choice[] | undefined>, run: (choices: Choice[]) => Promise<void>) {
  return async (argument?: Argument, selection?: unknown): Promise<void> => {
    const rows = Array.isArray(selection) ? (selection as Row[]).filter(({ kind }) => ['changeset', 'file', 'hunk'].includes(kind)) : [];
    const given = rows.includes(argument as Row) ? (rows as Choice[]) : argument as Choice;
    const choices = [isChoice(argument) ? given : ((await find()) ?? [])].flat();
    if (choices.length > 0) await run(choices);
  };
}

/** A row clicked while the tree is redrawn arrives as undefined. To go by the cursor then could accept or reject another hunk. */
function unlessRowIsLost(commands: Record<string, (argument?: Argument, selection?: unknown) => Promise<void>>): typeof commands {
  return Object.fromEntries(Object.entries(commands).map(([id, run]) => [id, async (...args: Parameters<typeof run>) => {
    if (args.length === 0 || args[0]) await run(...args);
    else vscode.window.setStatusBarMessage('The list changed as you clicked. Try again.', remarkMs);
  }]));
}

export function registerReviewCommands(projects: Projects): vscode.Disposable {
  const pages = new Pages();
  const focus = new Focus(projects);
  const changeset = (): Promise<Choice | undefined> => focus.changeset();
  const file = (): Promise<Choice | undefined> => focus.file();
  const hunk = (): Promise<HunkChoice | undefined> => focus.hunk();
  const conflict = (): Promise<HunkChoice | undefined> => focus.conflict();

  return vscode.Disposable.from(pages, followContext(projects), registerCommands(unlessRowIsLost({
    'tenon.review': onOne(changeset, openReview),
    'tenon.preview': onOne(hunk, (choice) => openReview(choice, { preserveFocus: true, preview: true })),
    'tenon.accept': onMany(hunk, accept),
    'tenon.acceptHunk': onMany(hunk, accept),
    'tenon.acceptFile': onMany(file, accept),
    'tenon.acceptAll': onMany(changeset, accept),
    'tenon.reject': onMany(hunk, reject),
    'tenon.rejectHunk': onMany(hunk, reject),
    'tenon.rejectFile': onMany(file, reject),
    'tenon.rejectAll': onMany(changeset, reject),
    'tenon.verify': onMany(changeset, (choices) => verify(pages, choices)),
    'tenon.verifyHunks': onMany(() => focus.hunks(), (choices) => verify(pages, choices)),
    'tenon.verifyWithCommand': onMany(changeset, (choices) => verifyWithCommand(pages, choices)),
    'tenon.showOutput': onOne(changeset, (choice) => showOutput(pages, choice)),
    'tenon.resolve': onOne(conflict, (choice) => resolve(pages, choice)),
    'tenon.compare': onOne(conflict, (choice) => compare(pages, choice)),
    'tenon.keepMine': onOne(conflict, keepMine),
    'tenon.takeTheirs': onOne(conflict, takeTheirs),
    'tenon.redo': onOne(conflict, redo),
    'tenon.undo': async (argument?: Argument) => {
      if (isChoice(argument)) return undo(argument.project, argument.changeset.id);
      if (argument && 'entry' in argument) return undo(argument.project, argument.entry.id);
      const found = await focus.undoable();
      return found && undo(found.project, found.id);
    },
  })));
}

function followContext(projects: Projects): vscode.Disposable {
  const update = (): void => {
    setContext('tenon.reviewing', reviewedNow(projects) !== undefined);
    setContext('tenon.hasConflicts', allChangesets(projects).flatMap(hunksOf).some(isConflict));
  };
  const { tabGroups } = vscode.window;
  return vscode.Disposable.from(projects.onDidChange(update), tabGroups.onDidChangeTabs(update), tabGroups.onDidChangeTabGroups(update));
}
