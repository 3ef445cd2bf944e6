import type { Project } from '../project';
import type { Projects } from '../projects';
import type { ChangedFile, Changeset, Hunk } from '../protocol';

/** A changeset as the person saw it, or one file of it, or one hunk of that file. */
export interface Choice {
  project: Project;
  changeset: Changeset;
  file?: ChangedFile;
  hunk?: Hunk;
}

export type FileChoice = Choice & { file: ChangedFile };
export type HunkChoice = FileChoice & { hunk: Hunk };

export function allChangesets(projects: Projects): Choice[] {
  return projects.all.flatMap((project) => project.changesets.map((changeset) => ({ project, changeset })));
}

export function filesOf({ project, changeset, file }: Choice): FileChoice[] {
  return (file ? [file] : changeset.files).map((each) => ({ project, changeset, file: each }));
}

export function hunksOf(choice: Choice): HunkChoice[] {
  return filesOf(choice).flatMap((parent) =>
    (choice.hunk ? [choice.hunk] : parent.file.hunks).map((hunk) => ({ ...parent, hunk })),
  );
}

export function isConflict({ hunk }: HunkChoice): boolean {
  return hunk.state === 'conflict';
}

/** Some hunks of one changeset. */
export interface Batch extends Choice {
  hunks: HunkChoice[];
  /** No hunk of the changeset is left out. */
  isWhole: boolean;
}

/** Groups a selection, whose parts may overlap, by changeset. */
export function batches(choices: readonly Choice[]): Batch[] {
  const firsts = choices.filter(
    (choice, at) => choices.findIndex(({ changeset }) => changeset.id === choice.changeset.id) === at,
  );
  return firsts.map(({ project, changeset }) => {
    const chosen = choices.filter((choice) => choice.changeset.id === changeset.id).flatMap(hunksOf);
    const hunks = [...new Map(chosen.map((choice) => [choice.hunk.id, choice])).values()];
    return { project, changeset, hunks, isWhole: hunks.length === hunksOf({ project, changeset }).length };
  });
}

export function idsOf(hunks: HunkChoice[]): string[] {
  return hunks.map(({ hunk }) => hunk.id);
}
