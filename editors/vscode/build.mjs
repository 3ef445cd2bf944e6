// Bundles the extension and its pages into dist/, or with "test" the tests into out/.
import { build } from 'esbuild';

const node = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning' };

if (process.argv[2] === 'test') {
  await build({
    ...node,
    entryPoints: ['test/**/*.test.ts'],
    outdir: 'out',
    packages: 'external',
    sourcemap: 'inline',
  });
} else {
  await build({
    ...node,
    entryPoints: ['src/extension.ts'],
    outdir: 'dist',
    external: ['vscode'],
    minify: true,
    keepNames: true,
  });
  await build({
    entryPoints: ['src/webview/main.ts', 'src/webview/panel.ts', 'src/webview/style.css'],
    outdir: 'dist/page',
    bundle: true,
    minify: true,
    target: 'chrome128',
    loader: { '.ttf': 'dataurl' },
    logLevel: 'warning',
  });
}
