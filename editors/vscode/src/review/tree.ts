import * as vscode from 'vscode';
import { inBackground } from '../notify';
import type { Project } from '../project';
import type { Projects } from '../projects';
import { count } from '../wording';
import { allChangesets, filesOf, hunksOf } from './choice';
import { evidenceOf } from './evidence';
import { findingsOf, itemOf, type Row } from './items';

const mostDecided = 3;

/** The Changes view: changesets with their verdicts, files and hunks, then what can be taken back. */
export function registerTree(projects: Projects): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  let drawn = '';
  const view = vscode.window.createTreeView<Row>('tenon.changes', {
    canSelectMany: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (row) => itemOf(row, projects.all.length > 1),
      getChildren: (row) => (row ? childrenOf(row) : [...changesetRows(projects), ...projects.all.flatMap(entryRows)]),
    },
  });
  const loadIfVisible = (): void => {
    if (view.visible) inBackground(() => projects.load());
  };
  loadIfVisible();
  return vscode.Disposable.from(
    view,
    view.onDidChangeVisibility(loadIfVisible),
    projects.onDidChange(() => {
      // Rows can't be clicked during a redraw, so there is none without a reason.
      const data = JSON.stringify([
        allChangesets(projects).map((choice) => [choice.changeset, evidenceOf(choice).headline]),
        projects.all.map(({ folder, elsewhere, decided, tasks }) => [
          folder.name,
          elsewhere,
          decided,
          tasks.map(({ status }) => status),
        ]),
      ]);
      if (data !== drawn) changed.fire();
      drawn = data;
      const value = allChangesets(projects).flatMap(hunksOf).length;
      view.badge = { value, tooltip: `${count(value, 'hunk')} to review` };
    }),
  );
}

function changesetRows(projects: Projects): Row[] {
  return allChangesets(projects).map((choice) => ({ ...choice, kind: 'changeset' }));
}

function entryRows(project: Project): Row[] {
  const decided = project.decided.filter(({ id }) => !project.changeset(id)).slice(0, mostDecided);
  return [
    ...project.elsewhere.map((entry): Row => ({ kind: 'elsewhere', project, entry })),
    ...decided.map((entry): Row => ({ kind: 'decided', project, entry })),
  ];
}

function childrenOf(row: Row): Row[] {
  switch (row.kind) {
    case 'changeset':
      return [{ ...row, kind: 'verdict' }, ...filesOf(row).map((choice): Row => ({ ...choice, kind: 'file' }))];
    case 'verdict':
      return findingsOf(row).map((listed) => ({ ...row, ...listed, kind: 'finding' }));
    case 'file':
      return hunksOf(row).map((choice) => ({ ...choice, kind: 'hunk' }));
    default:
      return [];
  }
}
