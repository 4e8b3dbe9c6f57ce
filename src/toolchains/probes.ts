import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { assetUrl } from '../core/assets.js';
import type { Folder } from '../core/ports/sandbox.js';
import { shellQuote } from '../core/text.js';
import { RUNNERS } from './runners/index.js';
import type { Switch } from './runners/runner.js';

let probeFiles: Promise<[path: string, text: string][]> | undefined;

/** Puts every runner's probe into a folder of `scratch`, and returns the shell command that switches them on. */
export async function installProbes(scratch: Folder, folder: string, only?: readonly string[]): Promise<string> {
  const root = `${scratch.path}/${folder}`;
  const switches = RUNNERS.flatMap((runner) => runner.switchOn?.(root) ?? []).map(appendOnce);
  const programs = RUNNERS.flatMap((runner) => runner.programs);
  const lines = (items: readonly string[]) => [...new Set(items)].map((item) => `${item}\n`).join('');

  probeFiles ??= readProbeFiles();
  const files = new Map([...(await probeFiles), ['switches.sh', lines(switches)], ['programs', lines(programs)]]);
  if (only) files.set('only', only.join('\n'));
  await scratch.write([
    { path: `${folder}/unpack.sh`, after: { mode: '100644', bytes: Buffer.from(unpacker(files)) } },
  ]);
  return `export PATCHPILOT_PROBES=${shellQuote(root)}; . "$PATCHPILOT_PROBES/unpack.sh"; . "$PATCHPILOT_PROBES/activate.sh"`;
}

function readProbeFiles() {
  const paths = new Set(['activate.sh', 'shim.sh', ...RUNNERS.flatMap((runner) => runner.probes)]);
  const read = (path: string) => readFile(assetUrl(`probes/${path}`), 'utf8');
  return Promise.all([...paths].map(async (path): Promise<[string, string]> => [path, await read(path)]));
}

/** A script that writes the files. The sandbox's shell does that many times quicker than the worker can. */
function unpacker(files: ReadonlyMap<string, string>): string {
  const placed = (path: string) => `"$PATCHPILOT_PROBES/${path}"`;
  const folders = new Set([...files.keys()].map((path) => placed(posix.dirname(path))));
  const writes = [...files].map(([path, text]) => `printf %s ${shellQuote(text)} >${placed(path)}\n`);
  return [`mkdir -p ${[...folders].join(' ')}\n`, ...writes].join('');
}

/** Done in the sandbox's shell, because only there is the image's own value known. */
function appendOnce({ variable, separator, value }: Switch): string {
  const quoted = shellQuote(value);
  const append = `export ${variable}="\${${variable}:+$${variable}${separator}}"${quoted}`;
  return `case "\${${variable}-}" in *${quoted}*) ;; *) ${append} ;; esac`;
}
