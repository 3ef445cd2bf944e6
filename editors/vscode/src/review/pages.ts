import { posix } from 'node:path';
import * as vscode from 'vscode';

const scheme = 'tenon-page';

/** A place in a page's text that leads somewhere. */
export interface Link {
  text: string;
  target: vscode.Uri;
}

/** Read-only documents of text that the extension holds, such as a test's output. */
export class Pages implements vscode.Disposable {
  private readonly pages = new Map<string, { text: string; links: Link[] }>();
  private made = 0;
  private readonly registration = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: ({ query }) => this.pages.get(query)?.text ?? '',
    }),
    vscode.languages.registerDocumentLinkProvider(
      { scheme },
      { provideDocumentLinks: (document) => this.linksIn(document) },
    ),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      // A change of language closes a document and opens it again.
      setTimeout(() => {
        if (uri.scheme === scheme && !vscode.workspace.textDocuments.some((open) => open.uri.query === uri.query))
          this.pages.delete(uri.query);
      });
    }),
  );

  add(name: string, text: string, links: Link[] = []): vscode.Uri {
    const query = `${process.pid}-${++this.made}`;
    this.pages.set(query, { text, links });
    return vscode.Uri.from({ scheme, path: posix.basename(name), query });
  }

  dispose(): void {
    this.registration.dispose();
  }

  private linksIn(document: vscode.TextDocument): vscode.DocumentLink[] {
    const { text = '', links = [] } = this.pages.get(document.uri.query) ?? {};
    return links.flatMap((link) => {
      const start = text.indexOf(`\n${link.text}:`) + 1;
      const range = new vscode.Range(document.positionAt(start), document.positionAt(start + link.text.length));
      return start > 0 ? [new vscode.DocumentLink(range, link.target)] : [];
    });
  }
}
