// Builds dist/: the command line, the library and the web page, with every library that they use bundled in. So the
// package has no dependencies, and the image and the single executable carry the very same files.
import { copyFile, mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { buildWeb } from './build-web.mjs';
import { noticesFor } from './notices.mjs';

const { engines, devDependencies } = JSON.parse(await readFile('package.json', 'utf8'));
const FOR_NODE = {
  bundle: true,
  platform: 'node',
  target: engines.node.replace('>=', 'node'),
  metafile: true,
  logLevel: 'error',
};

/** Their libraries look for these beside the file that holds their code. */
const WEBASSEMBLY = [
  '@electric-sql/pglite/dist/initdb.wasm',
  '@electric-sql/pglite/dist/pglite.data',
  '@electric-sql/pglite/dist/pglite.wasm',
  'web-tree-sitter/web-tree-sitter.wasm',
];
const GRAMMARS = Object.keys(devDependencies).filter((name) => name.startsWith('tree-sitter-'));
const IN_THE_PAGE = ['react', 'react-dom', 'scheduler'];
const SSH_BUNDLE = './docker-ssh.cjs';

const REPLACEMENTS = [
  // dockerode loads SSH at once, which takes a quarter of a second. Here it is loaded at its first use.
  [/docker-modem.lib.ssh\.js$/, `module.exports = (...args) => require('${SSH_BUNDLE}')(...args);`],
  // These serve BuildKit, which is never asked for, and bring gRPC with them.
  [/dockerode.lib.(session|buildkit)\.js$/, ''],
  // zod's messages in some fifty languages are half of its size, and only the English ones are used.
  [/zod.v4.locales.index\.js$/, "export { default as en } from './en.js';"],
];
const replacing = {
  name: 'replacing',
  setup({ onLoad }) {
    for (const [filter, contents] of REPLACEMENTS) onLoad({ filter }, () => ({ contents }));
  },
};

function buildProgram() {
  return build({
    ...FOR_NODE,
    // Every file lies as deep as `src/core`, from where the assets are found.
    entryPoints: { 'cli/bin': 'src/cli/bin.ts', 'library/index': 'src/library/index.ts' },
    chunkNames: 'chunks/[name]-[hash]',
    outdir: 'dist',
    splitting: true,
    format: 'esm',
    // `import()` of CommonJS gives a bundle only the default export, so ES modules are taken where there are any.
    mainFields: ['module', 'main'],
    external: [SSH_BUNDLE, 'pg-native'],
    plugins: [replacing],
    banner: {
      js: "import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);",
    },
  });
}

function buildSsh() {
  return build({
    ...FOR_NODE,
    entryPoints: ['node_modules/docker-modem/lib/ssh.js'],
    outfile: `dist/chunks/${SSH_BUNDLE}`,
    // These addons only speed it up.
    external: ['*.node', 'cpu-features'],
  });
}

async function copyWebAssembly() {
  for (const path of WEBASSEMBLY) await copyFile(`node_modules/${path}`, `dist/chunks/${basename(path)}`);
  await mkdir('dist/grammars');
  for (const name of GRAMMARS) {
    const files = (await readdir(`node_modules/${name}`)).filter((file) => /^tree-sitter-[a-z]+\.wasm$/.test(file));
    for (const file of files) await copyFile(`node_modules/${name}/${file}`, `dist/grammars/${file}`);
  }
}

await rm('dist', { recursive: true, force: true });
const [program, ssh] = await Promise.all([buildProgram(), buildSsh(), buildWeb('dist/web')]);
await copyWebAssembly();
await copyFile('src/library/api.d.ts', 'dist/library/index.d.ts');

const shipped = [
  ...[program, ssh].flatMap(({ metafile }) => Object.keys(metafile.inputs)),
  ...[...GRAMMARS, ...IN_THE_PAGE].map((name) => `node_modules/${name}/package.json`),
];
await writeFile('dist/THIRD-PARTY-NOTICES.txt', noticesFor(shipped));
