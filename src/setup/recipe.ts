import { createHash } from 'node:crypto';
import type { Patch } from '../core/patch.js';
import type { ImageSource, Sandbox } from '../core/ports/sandbox.js';
import type { BaseTree } from '../core/ports/source.js';
import {
  detectToolchain,
  FALLBACK_IMAGE,
  isAnyManifest,
  isTestSide,
  type Project,
  projectOf,
} from '../toolchains/index.js';
import type { Install, Toolchain } from '../toolchains/toolchain.js';
import { buildsFromSource, filesNamedIn } from './inputs.js';
import type { RepositorySettings } from './settings.js';

/** How one tree is set up: the user's word where there is one, and the toolchain's elsewhere. */
export interface Recipe {
  tree: BaseTree;
  project: Project;
  toolchain: Toolchain | null;
  settings: RepositorySettings;
  image: ImageSource;
  install: Install;
  /** Whether this file says what is installed. */
  isManifest(path: string): boolean;
  /** Whether a change to this file may change what the install gives: for one that builds, that is all of the source. */
  isInput(path: string): boolean;
}

export const NO_INSTALL: Install = { commands: [], again: [] };

export async function recipeFor(tree: BaseTree, settings: RepositorySettings): Promise<Recipe> {
  const project = projectOf(tree, settings.build);
  const toolchain = detectToolchain(project);
  const image = settings.image ?? { name: (await toolchain?.image(project)) ?? FALLBACK_IMAGE };
  const own = settings.setupCommands && [...settings.setupCommands];
  const install = own ? await installBy(own, toolchain, project) : ((await toolchain?.install(project)) ?? NO_INSTALL);
  const script = own?.join('\n') ?? install.ownScripts ?? '';
  const named = new Set(filesNamedIn(script, project));
  // The user's commands may install for any language.
  const isManifest = (path: string) =>
    (toolchain?.installInputs.test(path) ?? false) || (own !== null && isAnyManifest(path));
  const builds = await buildsFromSource(script, project);
  const isInput = (path: string) => isManifest(path) || named.has(path) || (builds && !isTestSide(path));
  return { tree, project, toolchain, settings, image, install, isManifest, isInput };
}

async function installBy(commands: string[], toolchain: Toolchain | null, project: Project): Promise<Install> {
  const tools = (await toolchain?.supplyTools?.(project, commands.join('\n'))) ?? [];
  return { commands: [...tools, ...commands], again: commands };
}

/** What installs a patch's dependencies on top of the base's. It may be the first to name any. */
export async function commandsAgain({ tree, toolchain, settings, install }: Recipe, patch: Patch): Promise<string[]> {
  if (settings.setupCommands !== null || !toolchain) return install.again;
  const patched = await toolchain.install(projectOf(tree, settings.build, patch));
  return install.commands.length > 0 ? patched.again : patched.commands;
}

/** Equal for two trees of one repository whose installs would give the same. */
export function cacheKeyOf({ tree, install, settings, isInput }: Recipe): string {
  const inputs = install.commands.length > 0 ? [...tree.entries].filter(([path]) => isInput(path)) : [];
  return digestOf([tree.origin, install.commands, settings.env, inputs.map(([path, { blobId }]) => [path, blobId])]);
}

export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}

/** The sandbox with commands that find what was installed, and that have the repository's variables. */
export function equip(sandbox: Sandbox, { toolchain, settings }: Recipe): Sandbox {
  // On one line, so that the shell's errors count the command's own lines.
  const prefixed = (command: string) => (toolchain?.profile ? `${toolchain.profile}; ${command}` : command);
  return {
    ...sandbox,
    exec: (command, options) =>
      sandbox.exec(prefixed(command), {
        ...options,
        env: { ...toolchain?.offlineEnv, ...settings.env, ...options.env },
      }),
    execOnline: (command, options) =>
      sandbox.execOnline(prefixed(command), { ...options, env: { ...settings.env, ...options.env } }),
  };
}
