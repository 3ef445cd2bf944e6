import * as vscode from 'vscode';
import type { Projects } from '../projects';
import { placeHunks } from './lines';
import { changesIn, schemes } from './uris';

/** Draws a bar beside each hunk that has a warning, on both sides of its preview, with the warning as its hover. */
export function registerWarningMarks(projects: Projects): vscode.Disposable {
  const color = new vscode.ThemeColor('editorWarning.foreground');
  const style = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    borderWidth: '0 0 0 3px',
    borderStyle: 'solid',
    borderColor: color,
    overviewRulerColor: color,
  });
  const draw = (): void => {
    for (const editor of vscode.window.visibleTextEditors) {
      if (![schemes.current, schemes.proposed].includes(editor.document.uri.scheme)) continue;
      const { files, side } = changesIn(projects, editor.document.uri);
      const marked = files
        .flatMap(({ file }) => placeHunks(file, side))
        .filter(({ hunk, start, end }) => hunk.warnings?.length && end > start);
      editor.setDecorations(
        style,
        marked.map(({ hunk, start, end }) => ({
          range: new vscode.Range(start, 0, end - 1, Number.MAX_SAFE_INTEGER),
          hoverMessage: hunk.warnings?.map((text) => new vscode.MarkdownString().appendText(text)),
        })),
      );
    }
  };
  return vscode.Disposable.from(
    style,
    projects.onDidChange(draw),
    vscode.window.onDidChangeVisibleTextEditors(draw),
    vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme !== 'file' && draw()),
  );
}
