// Loads TypeScript with what the project has. Node.js also runs this file as its module hooks.
import { existsSync, readFileSync } from 'node:fs';
import nodeModule from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';

const TYPESCRIPT = /\.[cm]?tsx?$/;

function pathOf(name, file) {
  try {
    return nodeModule.createRequire(file).resolve(name);
  } catch {
    return undefined;
  }
}

function transpilerFor(file) {
  const ts = pathOf('typescript', file) && nodeModule.createRequire(file)('typescript');
  const compilerOptions = { module: 'ESNext', target: 'ES2022', experimentalDecorators: true };
  if (ts?.transpileModule) return (code) => ts.transpileModule(code, { fileName: file, compilerOptions }).outputText;
  return nodeModule.stripTypeScriptTypes && ((code) => nodeModule.stripTypeScriptTypes(code, { mode: 'transform' }));
}

/** `undefined` if nothing here can read TypeScript. */
export async function typeScriptLoader(file) {
  const url = pathToFileURL(file).href;
  // The CommonJS build of this API cannot find its own hooks.
  const tsx = pathOf('tsx/esm/api', file)?.replace(/\.cjs$/, '.mjs');
  if (tsx) return async () => (await import(pathToFileURL(tsx))).tsImport(url, url);
  if (!transpilerFor(file)) return undefined;
  nodeModule.register(import.meta.url);
  return () => import(url);
}

/** TypeScript names a neighbour with no extension, or with that of its compiled form. */
export function resolve(specifier, context, next) {
  if (!specifier.startsWith('.') || !TYPESCRIPT.test(context.parentURL ?? '')) return next(specifier, context);
  const spellings = [
    specifier.replace(/\.([cm]?)js$/, '.$1ts'),
    `${specifier}.ts`,
    `${specifier}/index.ts`,
    `${specifier}.js`,
  ];
  const found = spellings.find((path) => /\.[cm]?[jt]s$/.test(path) && existsSync(new URL(path, context.parentURL)));
  return next(found ?? specifier, context);
}

export function load(url, context, next) {
  if (!url.startsWith('file:') || !TYPESCRIPT.test(url)) return next(url, context);
  const file = fileURLToPath(url);
  return { format: 'module', source: transpilerFor(file)(readFileSync(file, 'utf8')), shortCircuit: true };
}
