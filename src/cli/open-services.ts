import { relative, resolve, sep } from 'node:path';
import { PatchPilotError } from '../core/errors.js';
import { isTreePath } from '../core/paths.js';
import type { ImageSource } from '../core/ports/sandbox.js';
import { BUILD_CHOICES } from '../core/task.js';
import { type Services, userServices } from '../runtime/services.js';
import { choiceOf } from '../runtime/settings/choice.js';
import { type Environment, findEnvFiles, loadEnvironment, mergeSources } from '../runtime/settings/environment.js';
import { readSettings, SANDBOX_NAMES, type Settings } from '../runtime/settings/settings.js';
import { lines } from './plain.js';
import type { Terminal } from './terminal.js';

export interface SettingFlags {
  sandbox?: string;
  image?: string;
  dockerfile?: string;
  setupCommand?: string[];
  build?: string;
  repo?: string;
  provider?: string;
  model?: string;
}

export const tellOn = (terminal: Terminal) => (message: string) => void terminal.stderr.write(lines(message));

/** The variables that these flags stand for. */
export function variablesOf({ sandbox, provider, model }: SettingFlags): Environment {
  return {
    PATCHPILOT_SANDBOX: choiceFlag('sandbox', sandbox, SANDBOX_NAMES),
    PATCHPILOT_PROVIDER: provider,
    PATCHPILOT_MODEL: model,
  };
}

export async function loadSettings(flags: SettingFlags, terminal: Terminal): Promise<Settings> {
  const env = await loadEnvironment(terminal.env, terminal.cwd, tellOn(terminal), variablesOf(flags));
  return settingsWith(flags, env, terminal);
}

/** The service's folder is the operator's own, so its `.env` may name a server for a key that is kept elsewhere. */
export async function loadOperatorSettings(terminal: Terminal): Promise<Settings> {
  const { env, cwd } = terminal;
  return readSettings(mergeSources({}, env, await findEnvFiles(env, cwd, tellOn(terminal))), cwd);
}

export function settingsWith(flags: SettingFlags, env: Environment, terminal: Terminal): Settings {
  const settings = readSettings(env, terminal.cwd);
  const chosen = {
    image: imageFlag(flags, terminal) ?? settings.chosen.image,
    setupCommands: flags.setupCommand,
    build: choiceFlag('build', flags.build, BUILD_CHOICES),
  };
  return { ...settings, chosen };
}

function choiceFlag<Choice extends string>(name: string, text: string | undefined, choices: readonly Choice[]) {
  return choiceOf(text, choices, 'usage', `There is no ${name} named "${text}" (--${name}).`);
}

/** A Dockerfile may be named from where the user stands, or from the root of the repository. */
function imageFlag({ image, dockerfile, repo = '.' }: SettingFlags, { cwd }: Terminal): ImageSource | undefined {
  if (image || dockerfile === undefined) return image ? { name: image } : undefined;
  const root = resolve(cwd, repo);
  const paths = [cwd, root].map((from) => relative(root, resolve(from, dockerfile)).replaceAll(sep, '/'));
  const path = paths.find(isTreePath);
  if (path) return { dockerfile: path };
  throw new PatchPilotError(
    'usage',
    `The Dockerfile ${dockerfile} lies outside the repository.`,
    'Move it there, or build it yourself and pass --image.',
  );
}

export function openServices(settings: Settings, folder: string | undefined, terminal: Terminal): Promise<Services> {
  return userServices(settings, { folder, tell: tellOn(terminal), logTo: terminal.stderr });
}
