import * as vscode from 'vscode';
import type { Projects } from '../projects';
import type { Evidence } from '../protocol';
import { firstLine, outcomes } from '../wording';
import { hunksOf, type Choice } from './choice';
import { groupsOf, lineOf, type Finding, type Line } from './findings';
import { placeHunks } from './lines';
import { choiceOf, evidenceScheme, placeUri, unsavedProposals } from './uris';

/** The diff editor folds a longer page away, as lines that haven't changed. */
const mostLines = 5;

const actions: [title: string, command: string][] = [
  ['$(check-all)\u00a0Accept All', 'tenon.acceptAll'],
  ['$(git-commit)\u00a0Accept and Commit', 'tenon.acceptAndCommit'],
  ['$(close-all)\u00a0Reject All', 'tenon.rejectAll'],
  ['$(beaker)\u00a0Verify', 'tenon.verify'],
  ['$(output)\u00a0Test Output', 'tenon.showOutput'],
];

/** The server's evidence, unless the person has edits to the proposal that the server hasn't seen. */
export function evidenceOf(choice: Choice): Evidence {
  const { evidence } = choice.changeset;
  if (unsavedProposals(choice).length === 0) return evidence;
  return {
    ...evidence,
    outcome: 'stale',
    headline: 'Your unsaved edits to the proposal are not tested',
    detail: undefined,
  };
}

/** Where a finding leads. One that names only a changed file leads to that file's hunk. */
export function targetOf(choice: Choice, { path, line, text }: Finding): vscode.Uri | undefined {
  if (!path) return undefined;
  const hunks = hunksOf(choice).filter(({ file }) => file.path === path);
  const marked = hunks.find(({ hunk }) => hunk.warnings?.includes(text)) ?? hunks[0];
  const start = marked && placeHunks(marked.file, 'proposed').find(({ hunk }) => hunk === marked.hunk)?.start;
  return placeUri(choice, path, line ?? (start === undefined ? undefined : start + 1));
}

function linesOf(choice: Choice | undefined): Line[] {
  if (!choice) return [];
  const evidence = evidenceOf(choice);
  const { headline, outcome, command, detail = command } = evidence;
  const text = detail ? `${headline} — ${firstLine(detail, 400)}` : headline;
  const first = { text, color: outcomes[outcome].color, labelEnd: headline.length, spans: [] };
  return [first, ...groupsOf(evidence).map(lineOf)].slice(0, mostLines);
}

/** Serves the page at the top of each review: the headline, then a line for each kind of finding. */
export function registerEvidencePage(projects: Projects): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const styles = new Map<string, vscode.TextEditorDecorationType>();
  const isPage = ({ uri }: vscode.TextDocument): boolean => uri.scheme === evidenceScheme;

  function paint(): void {
    for (const editor of vscode.window.visibleTextEditors.filter(({ document }) => isPage(document))) {
      const lines = linesOf(choiceOf(projects, editor.document.uri));
      for (const { color } of lines.filter(({ color }) => !styles.has(color))) {
        styles.set(
          color,
          styles.get(color) ?? vscode.window.createTextEditorDecorationType({ color: new vscode.ThemeColor(color) }),
        );
      }
      for (const [color, style] of styles) {
        editor.setDecorations(
          style,
          lines.flatMap((line, at) => (line.color === color ? [new vscode.Range(at, 0, at, line.labelEnd)] : [])),
        );
      }
    }
  }

  function linksIn({ uri }: vscode.TextDocument): vscode.DocumentLink[] {
    const choice = choiceOf(projects, uri);
    return linesOf(choice).flatMap(({ spans }, at) =>
      spans.flatMap(({ start, end, finding }) => {
        const target = choice && targetOf(choice, finding);
        const tooltip = finding.path && [finding.path, finding.line].filter(Boolean).join(':');
        return target
          ? [Object.assign(new vscode.DocumentLink(new vscode.Range(at, start, at, end), target), { tooltip })]
          : [];
      }),
    );
  }

  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(evidenceScheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: (uri) =>
        linesOf(choiceOf(projects, uri))
          .map(({ text }) => text)
          .join('\n'),
    }),
    vscode.languages.registerDocumentLinkProvider({ scheme: evidenceScheme }, { provideDocumentLinks: linksIn }),
    vscode.languages.registerCodeLensProvider(
      { scheme: evidenceScheme },
      {
        // With no argument, each command takes the review as it is shown.
        provideCodeLenses: () =>
          actions.map(([title, command]) => new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), { title, command })),
      },
    ),
    projects.onDidChange(() => {
      vscode.workspace.textDocuments.filter(isPage).forEach(({ uri }) => changed.fire(uri));
      paint();
    }),
    vscode.window.onDidChangeVisibleTextEditors(paint),
    vscode.workspace.onDidChangeTextDocument(({ document }) => isPage(document) && paint()),
    { dispose: () => styles.forEach((style) => style.dispose()) },
  );
}
