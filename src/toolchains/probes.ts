import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { assetUrl } from '../core/assets.js';
import type { Folder } from '../core/ports/sandbox.js';
import { shellQuote } from '../core/text.js';
import { RUNNERS } from './runners/index.js';
import type { Switch } from './runners/runner.js';

let probeFiles: Promise<[path: string, text: string][]> | undefined;

interface ProbeOptions {
  /** The absolute paths of the only test files that are wanted. */
  only: readonly string[] | undefined;
  /** A folder of `scratch` that has had the probes put in. They are linked from there, which is quicker. */
  earlier: string | undefined;
}

/** Puts every runner's probe into a folder of `scratch`, and returns the shell command that switches them on. */
export async function installProbes(scratch: Folder, folder: string, { only, earlier }: ProbeOptions): Promise<string> {
  const root = `${scratch.path}/${folder}`;
  const switches = RUNNERS.flatMap((runner) => runner.switchOn?.(root) ?? []).map(appendOnce);
  const programs = RUNNERS.flatMap((runner) => runner.programs);
  const lines = (items: readonly string[]) => [...new Set(items)].map((item) => `${item}\n`).join('');

  const probes = await readProbes();
  const settings = new Map([
    ['switches.sh', lines(switches)],
    ['programs', lines(programs)],
  ]);
  if (only) settings.set('only', only.join('\n'));
  const script = (earlier ? linker(probes, `${scratch.path}/${earlier}`) : unpacker(probes)) + unpacker(settings);
  await scratch.write([{ path: `${folder}/unpack.sh`, after: { mode: '100644', bytes: Buffer.from(script) } }]);
  return `export PATCHPILOT_PROBES=${shellQuote(root)}; . "$PATCHPILOT_PROBES/unpack.sh"; . "$PATCHPILOT_PROBES/activate.sh"`;
}

/** Differs between any two builds of PatchPilot that might give a test different ids or results. */
export async function describeProbes(): Promise<unknown> {
  const { version } = JSON.parse(await readFile(assetUrl('../package.json'), 'utf8'));
  return [version, ...(await readProbes())];
}

async function readProbes(): Promise<ReadonlyMap<string, string>> {
  const paths = new Set(['activate.sh', 'shim.sh', ...RUNNERS.flatMap((runner) => runner.probes)]);
  const read = (path: string) => readFile(assetUrl(`probes/${path}`), 'utf8');
  probeFiles ??= Promise.all([...paths].map(async (path): Promise<[string, string]> => [path, await read(path)]));
  return new Map(await probeFiles);
}

/** A script that writes the files. The sandbox's shell does that many times quicker than the worker can. */
function unpacker(files: ReadonlyMap<string, string>): string {
  const placed = (path: string) => `"$PATCHPILOT_PROBES/${path}"`;
  const folders = new Set(
    [...files.keys()].filter((path) => path.includes('/')).map((path) => placed(posix.dirname(path))),
  );
  const writes = [...files].map(([path, text]) => `printf %s ${shellQuote(text)} >${placed(path)}\n`);
  return [folders.size > 0 ? `mkdir -p ${[...folders].join(' ')}\n` : '', ...writes].join('');
}

function linker(files: ReadonlyMap<string, string>, from: string): string {
  const names = new Set([...files.keys()].map((path) => shellQuote(`${from}/${path.split('/')[0]}`)));
  return `ln -s ${[...names].join(' ')} "$PATCHPILOT_PROBES"\n`;
}

/** Done in the sandbox's shell, because only there is the image's own value known. */
function appendOnce({ variable, separator, value }: Switch): string {
  const quoted = shellQuote(value);
  const append = `export ${variable}="\${${variable}:+$${variable}${separator}}"${quoted}`;
  return `case "\${${variable}-}" in *${quoted}*) ;; *) ${append} ;; esac`;
}
