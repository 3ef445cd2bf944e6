import * as vscode from 'vscode';

/** Loads one of the extension's pages. Its policy allows its own script, style and font, and not even an image. */
export function loadPage(webview: vscode.Webview, extensionUri: vscode.Uri, script: 'main' | 'panel'): void {
  const dist = vscode.Uri.joinPath(extensionUri, 'dist', 'page');
  const nonce = crypto.randomUUID();
  const url = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src data:`;
  webview.options = { enableScripts: true, enableForms: false, enableCommandUris: false, localResourceRoots: [dist] };
  webview.html = `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <link rel="stylesheet" href="${url('style.css')}">
</head>
<body class="${script}"><script nonce="${nonce}" src="${url(`${script}.js`)}"></script></body>
</html>`;
}
