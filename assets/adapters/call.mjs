// Calls a JavaScript or TypeScript function once for each input.
// Arguments: the folder of cases, their number, the file, the name.
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';

const CANNOT_CALL = 78;
const [folder, count, path, name] = process.argv.slice(2);

function refuse(message) {
  writeFileSync(1, `${message}\n`);
  process.exit(CANNOT_CALL);
}

async function load(file) {
  if (!/\.[cm]?tsx?$/.test(file)) return import(pathToFileURL(file));
  const { typeScriptLoader } = await import('./typescript.mjs');
  const loader = await typeScriptLoader(file);
  return loader?.() ?? refuse(`${path} needs Node.js 22.13 or later, or tsx or typescript among the dependencies.`);
}

/** A CommonJS module's exports arrive as its default, and a method needs its object. */
function find(module) {
  for (const exports of [module, module.default]) {
    const parts = name.split('.');
    const last = parts.pop();
    const owner = parts.reduce((object, part) => object?.[part], exports);
    if (typeof owner?.[last] === 'function') return (value) => owner[last](value);
  }
  return module.default?.name === name ? module.default : refuse(`${path} exports no function ${name}.`);
}

function asJson(value) {
  try {
    return JSON.stringify(value) ?? `(${inspect(value)})`;
  } catch {
    return `(${inspect(value)})`;
  }
}

const adapter = find(await load(resolve(path)));
for (let number = 0; number < Number(count); number++) {
  const input = JSON.parse(readFileSync(`${folder}/in/${number}`, 'utf8'));
  const [kind, text] = await (async () => adapter(input))().then(
    (value) => ['value', asJson(value)],
    (error) => ['error', String(error)],
  );
  writeFileSync(`${folder}/${number}.${kind}`, text);
}
// The module may have left a connection or a timer open.
process.exit(0);
