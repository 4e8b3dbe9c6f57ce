import { readFile } from 'node:fs/promises';
import { assetUrl } from '../core/assets.js';
import type { FileMode } from '../core/patch.js';
import type { Folder } from '../core/ports/sandbox.js';
import { shellQuote } from '../core/text.js';
import { RUNNERS } from './runners/index.js';
import type { Switch } from './runners/runner.js';

/** Puts every runner's probe into a folder of `scratch`, and returns the shell command that switches them on. */
export async function installProbes(scratch: Folder, folder: string, only?: readonly string[]): Promise<string> {
  const root = `${scratch.path}/${folder}`;
  const file = (path: string, bytes: Buffer, mode: FileMode = '100644') => ({
    path: `${folder}/${path}`,
    after: { mode, bytes },
  });
  const copy = async (path: string, mode?: FileMode) => file(path, await readFile(assetUrl(`probes/${path}`)), mode);
  const switches = RUNNERS.flatMap((runner) => runner.switchOn?.(root) ?? []).map(appendOnce);
  const programs = new Set(RUNNERS.flatMap((runner) => runner.programs));
  const probes = new Set(RUNNERS.flatMap((runner) => runner.probes));

  await scratch.write([
    ...(await Promise.all([copy('activate.sh'), copy('shim.sh', '100755'), ...[...probes].map((path) => copy(path))])),
    file('switches.sh', Buffer.from(switches.join(''))),
    file('programs', Buffer.from([...programs].map((program) => `${program}\n`).join(''))),
    ...(only ? [file('only', Buffer.from(only.join('\n')))] : []),
  ]);
  return `export PATCHPILOT_PROBES=${shellQuote(root)}; . "$PATCHPILOT_PROBES/activate.sh"`;
}

/** Done in the sandbox's shell, because only there is the image's own value known. */
function appendOnce({ variable, separator, value }: Switch): string {
  const quoted = shellQuote(value);
  const append = `export ${variable}="\${${variable}:+$${variable}${separator}}"${quoted}`;
  return `case "\${${variable}-}" in *${quoted}*) ;; *) ${append} ;; esac\n`;
}
