import { readFile } from 'node:fs/promises';
import { assetUrl } from '../core/assets.js';
import type { Folder } from '../core/ports/sandbox.js';
import { shellQuote } from '../core/text.js';
import { RUNNERS } from './runners/index.js';
import type { Switch } from './runners/runner.js';

let probeFiles: Promise<{ path: string; bytes: Buffer }[]> | undefined;

/** Puts every runner's probe into a folder of `scratch`, and returns the shell command that switches them on. */
export async function installProbes(scratch: Folder, folder: string, only?: readonly string[]): Promise<string> {
  const root = `${scratch.path}/${folder}`;
  const switches = RUNNERS.flatMap((runner) => runner.switchOn?.(root) ?? []).map(appendOnce);
  const programs = new Set(RUNNERS.flatMap((runner) => runner.programs));
  const lines = (items: Iterable<string>) => Buffer.from([...items].map((item) => `${item}\n`).join(''));

  probeFiles ??= readProbeFiles();
  const files = [
    ...(await probeFiles),
    { path: 'switches.sh', bytes: lines(switches) },
    { path: 'programs', bytes: lines(programs) },
    ...(only ? [{ path: 'only', bytes: Buffer.from(only.join('\n')) }] : []),
  ];
  await scratch.write(
    files.map(({ path, bytes }) => ({ path: `${folder}/${path}`, after: { mode: '100644', bytes } })),
  );
  return `export PATCHPILOT_PROBES=${shellQuote(root)}; . "$PATCHPILOT_PROBES/activate.sh"`;
}

function readProbeFiles() {
  const paths = new Set(['activate.sh', 'shim.sh', ...RUNNERS.flatMap((runner) => runner.probes)]);
  return Promise.all([...paths].map(async (path) => ({ path, bytes: await readFile(assetUrl(`probes/${path}`)) })));
}

/** Done in the sandbox's shell, because only there is the image's own value known. */
function appendOnce({ variable, separator, value }: Switch): string {
  const quoted = shellQuote(value);
  const append = `export ${variable}="\${${variable}:+$${variable}${separator}}"${quoted}`;
  return `case "\${${variable}-}" in *${quoted}*) ;; *) ${append} ;; esac`;
}
