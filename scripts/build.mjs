// Builds the command line as a bundle. Loaded file by file, it would take a second longer to start.
import { copyFile, mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { build } from 'esbuild';

/** These bring WebAssembly or workers of their own, or are loaded only by the App or for a model. */
const UNBUNDLED = [
  '@anthropic-ai/sdk',
  '@electric-sql/pglite',
  '@opentelemetry/*',
  '@probot/get-private-key',
  'openai',
  'pg',
  'pg-boss',
  'pino',
  'probot',
  'prom-client',
  'web-tree-sitter',
];

/** dockerode loads SSH and gRPC at once, which takes a quarter of a second. Here each is loaded at its first use. */
const deferred = {
  name: 'deferred',
  setup({ onLoad }) {
    onLoad({ filter: /(docker-modem.lib.ssh|dockerode.lib.session)\.js$/ }, ({ path }) => {
      const name = path.replaceAll('\\', '/').split('node_modules/').at(-1);
      const load = `require('node:module').createRequire(require.resolve('dockerode'))('${name}')`;
      return { contents: `module.exports = (...args) => ${load}(...args);` };
    });
  },
};

const { engines, devDependencies } = JSON.parse(await readFile('package.json', 'utf8'));
await rm('dist', { recursive: true, force: true });
await build({
  entryPoints: ['src/cli/bin.ts'],
  // As deep as `src/core`, from where the assets are found.
  outdir: 'dist/cli',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: engines.node.replace('>=', 'node'),
  // The last is for BuildKit's progress, which is never asked for.
  external: [...UNBUNDLED, 'protobufjs'],
  plugins: [deferred],
  banner: {
    js: "import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);",
  },
  logLevel: 'error',
});

await mkdir('dist/grammars');
for (const name of Object.keys(devDependencies).filter((each) => each.startsWith('tree-sitter-'))) {
  const grammars = (await readdir(`node_modules/${name}`)).filter((file) => /^tree-sitter-[a-z]+\.wasm$/.test(file));
  for (const file of grammars) await copyFile(`node_modules/${name}/${file}`, `dist/grammars/${file}`);
  await copyFile(`node_modules/${name}/LICENSE`, `dist/grammars/${name}.LICENSE`);
}
