import { readFile } from 'node:fs/promises';
import { assetUrl } from '../../core/assets.js';
import { shellQuote, titled } from '../../core/text.js';

export const VIRTUALENV = '$HOME/.virtualenv';
export const PIP_INSTALL = 'python3 -m pip install --no-cache-dir';

/** Ours first, then one that the image has in its workspace. */
export const PROFILE = [
  'export PATH="$PATH:$HOME/.local/bin"',
  `for patchpilot_venv in "${VIRTUALENV}" "$PWD/.venv" "$PWD/venv"; do if [ -x "$patchpilot_venv/bin/python" ]`,
  'then export VIRTUAL_ENV="$patchpilot_venv" PATH="$patchpilot_venv/bin:$PATH"; break; fi; done',
].join('; ');

/** Makes the virtualenv, or finishes it once all is installed: see the script. */
export async function virtualenvCommand(step: 'create' | 'finish'): Promise<string> {
  const script = await readFile(assetUrl(`install/${step}_virtualenv.py`), 'utf8');
  return titled(`${step} the virtualenv`, `python3 - "${VIRTUALENV}" <<'END'\n${script}END`);
}

/** For the user's own commands: a `pip` that writes into the virtualenv, and not into the image's or the machine's Python. */
export async function supplyPip(): Promise<string[]> {
  const script = shellQuote('#!/bin/sh\nexec python -m pip "$@"');
  const write = `for name in pip pip3; do echo ${script} >$name && chmod +x $name; done`;
  return [await virtualenvCommand('create'), titled('put pip into it', `cd "${VIRTUALENV}/bin" && ${write}`)];
}

/** Installs what can be installed. A registry that does not answer still fails, or a snapshot would be kept with nothing. */
export function installEach(requirements: readonly string[]): string {
  const oneByOne = `for each in ${words(requirements)}; do ${PIP_INSTALL} "$each" || echo "Left out: $each"; done`;
  return `${PIP_INSTALL} ${words(requirements)} || ${ifRegistryAnswers(oneByOne)}`;
}

export function ifRegistryAnswers(command: string): string {
  const ask = `python3 -m pip download --quiet --no-cache-dir --no-deps --dest "${VIRTUALENV}/downloads" wheel`;
  return `{ ${ask} && ${command}; }`;
}

/** Runs uv or Poetry: the image's, or one that is fetched for this command and kept apart from the project's packages. */
export function withTool(tool: string, commandLine: string): string {
  const folder = `$HOME/.${tool}-tool`;
  const supply = `python3 -m venv --without-pip "${folder}" && python3 -m pip --python "${folder}/bin/python" install --quiet --no-cache-dir --no-compile ${tool}`;
  return `(trap 'rm -rf "${folder}"' EXIT; PATH="$PATH:${folder}/bin"; { ${tool} --version 2>/dev/null || { ${supply}; }; } && ${commandLine})`;
}

export function words(list: readonly string[]): string {
  return list.map(shellQuote).join(' ');
}
