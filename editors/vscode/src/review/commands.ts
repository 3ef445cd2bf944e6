import * as vscode from 'vscode';
import { notify, registerCommands, setContext } from '../notify';
import type { Project } from '../project';
import type { Projects } from '../projects';
import { Checks } from './checks';
import { allChangesets, hunksOf, isConflict, type Choice, type HunkChoice } from './choice';
import { redo, resolve, takeTheirs } from './conflicts';
import { Decisions } from './decide';
import { Focus } from './focus';
import type { Row } from './items';
import { Notices } from './notices';
import { Pages } from './pages';
import type { Proposals } from './proposals';
import type { Reviews } from './reviews';

/** A row or a lens passes a choice, the editor's title bar a URI, and the keyboard nothing. */
type Argument = Choice | Row | vscode.Uri | undefined;
type Command = (argument?: Argument, selection?: unknown) => Promise<void>;

const remarkMs = 3000;

function isChoice(argument: Argument): argument is Choice {
  return argument !== undefined && 'changeset' in argument;
}

/** A command on the choice that it is given, else on the one that `find` comes up with. */
function onOne<T extends Choice>(find: () => Promise<T | undefined>, run: (choice: T) => Promise<void>): Command {
  return async (argument) => {
    const choice = isChoice(argument) ? (argument as T) : await find();
    if (choice) await run(choice);
  };
}

/** The same for a command that takes a selection of rows. A verdict or a finding among them stands for no hunks. */
function onMany(
  find: () => Promise<Choice | Choice[] | undefined>,
  run: (choices: Choice[]) => Promise<void>,
): Command {
  return async (argument, selection) => {
    const selected = Array.isArray(selection) ? (selection as Row[]) : [];
    const rows = selected.filter(({ kind }) => ['changeset', 'file', 'hunk'].includes(kind));
    const given = rows.includes(argument as Row) ? (rows as Choice[]) : (argument as Choice);
    const choices = [isChoice(argument) ? given : ((await find()) ?? [])].flat();
    if (choices.length > 0) await run(choices);
  };
}

/** A command on a changeset that may have nothing pending. */
function onDecided(
  find: () => Promise<{ project: Project; id?: string } | undefined>,
  run: (project: Project, id?: string) => Promise<void>,
): Command {
  return async (argument) => {
    if (isChoice(argument)) return run(argument.project, argument.changeset.id);
    if (argument && 'entry' in argument) return run(argument.project, argument.entry.id);
    const found = await find();
    return found && run(found.project, found.id);
  };
}

/** A row clicked while the tree is redrawn arrives as undefined. To go by the cursor then could decide another hunk. */
function unlessRowIsLost(commands: Record<string, Command>): Record<string, Command> {
  return Object.fromEntries(
    Object.entries(commands).map(([id, run]) => [
      id,
      async (...args: Parameters<Command>) => {
        if (args.length === 0 || args[0]) await run(...args);
        else vscode.window.setStatusBarMessage('The list changed as you clicked. Try again.', remarkMs);
      },
    ]),
  );
}

export function registerReviewCommands(projects: Projects, reviews: Reviews, proposals: Proposals): vscode.Disposable {
  const pages = new Pages();
  const notices = new Notices();
  const focus = new Focus(projects, reviews, proposals);
  const decisions = new Decisions(reviews, proposals, notices);
  const checks = new Checks(reviews, proposals, pages);
  const changeset = (): Promise<Choice | undefined> => focus.changeset();
  const file = (): Promise<Choice | undefined> => focus.file();
  const hunk = (): Promise<HunkChoice | undefined> => focus.hunk();
  const conflict = (): Promise<HunkChoice | undefined> => focus.conflict();
  const accept = (choices: Choice[]): Promise<void> => decisions.accept(choices);
  const reject = (choices: Choice[]): Promise<void> => decisions.reject(choices);

  /** The whole changeset, but only if the review in view shows all of it. */
  async function allShown(): Promise<Choice | undefined> {
    const choice = await focus.changeset();
    if (!choice || !reviews.lacksPartOf(choice)) return choice;
    await reviews.open(choice);
    notify('warning', 'Nothing was decided: more files have just joined this review. Look at them, then choose again.');
    return undefined;
  }

  return vscode.Disposable.from(
    pages,
    notices,
    followContext(projects, reviews),
    registerCommands(
      unlessRowIsLost({
        'tenon.review': onOne(changeset, (choice) => reviews.open(choice)),
        'tenon.preview': onOne(hunk, (choice) => reviews.open(choice, { preserveFocus: true, preview: true })),
        'tenon.accept': onMany(hunk, accept),
        'tenon.acceptHunk': onMany(hunk, accept),
        'tenon.acceptFile': onMany(file, accept),
        'tenon.acceptAll': onMany(allShown, accept),
        'tenon.acceptAndCommit': onMany(allShown, (choices) => decisions.acceptAndCommit(choices)),
        'tenon.reject': onMany(hunk, reject),
        'tenon.rejectHunk': onMany(hunk, reject),
        'tenon.rejectFile': onMany(file, reject),
        'tenon.rejectAll': onMany(allShown, reject),
        'tenon.verify': onMany(changeset, (choices) => checks.verify(choices)),
        'tenon.verifyHunks': onMany(
          () => focus.hunks(),
          (choices) => checks.verify(choices),
        ),
        'tenon.verifyWithCommand': onMany(changeset, (choices) => checks.verifyWithCommand(choices)),
        'tenon.showOutput': onOne(changeset, (choice) => checks.showOutput(choice)),
        'tenon.resolve': onOne(conflict, resolve),
        'tenon.compare': onOne(conflict, (choice) => reviews.open(choice)),
        'tenon.keepMine': onOne(conflict, (choice) => reject([choice])),
        'tenon.takeTheirs': onOne(conflict, takeTheirs),
        'tenon.redo': onOne(conflict, redo),
        'tenon.undo': onDecided(
          () => focus.undoable(),
          (project, id = '') => decisions.undo(project, id),
        ),
        'tenon.restore': onDecided(
          () => focus.restorable(),
          (project, id = '') => decisions.restore(project, id),
        ),
        'tenon.takeBack': onDecided(
          () => focus.latest(),
          (project, id) => decisions.takeBack(project, id),
        ),
      }),
    ),
  );
}

function followContext(projects: Projects, reviews: Reviews): vscode.Disposable {
  const update = (): void => {
    setContext('tenon.reviewing', reviews.active !== undefined);
    setContext('tenon.hasConflicts', allChangesets(projects).flatMap(hunksOf).some(isConflict));
  };
  const { tabGroups } = vscode.window;
  return vscode.Disposable.from(
    projects.onDidChange(update),
    tabGroups.onDidChangeTabs(update),
    tabGroups.onDidChangeTabGroups(update),
  );
}
