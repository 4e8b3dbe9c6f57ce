// Builds the workspace's page. Each asset's name holds a hash of its content, so browsers may keep it for good.
import { readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const SOURCE = fileURLToPath(new URL('../src/web', import.meta.url));

export async function buildWeb(outdir) {
  const { metafile } = await build({
    entryPoints: ['main.tsx', 'styles/index.css', 'mark.svg'].map((name) => join(SOURCE, name)),
    outdir: join(outdir, 'assets'),
    entryNames: '[name]-[hash]',
    assetNames: '[name]-[hash]',
    loader: { '.svg': 'copy' },
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    metafile: true,
    logLevel: 'error',
  });
  const assets = Object.keys(metafile.outputs).map((path) => basename(path));
  const addressOf = (_, extension) => `/assets/${assets.find((name) => name.endsWith(extension))}`;
  const page = await readFile(join(SOURCE, 'index.html'), 'utf8');
  await writeFile(join(outdir, 'index.html'), page.replace(/\.\/[\w/]+(\.\w+)/g, addressOf));
}
