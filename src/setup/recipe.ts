import { createHash } from 'node:crypto';
import type { Patch } from '../core/patch.js';
import type { ImageSource, Sandbox } from '../core/ports/sandbox.js';
import type { BaseTree } from '../core/ports/source.js';
import { wordsOf } from '../core/text.js';
import { detectToolchain, FALLBACK_IMAGE, isManifest, type Project, projectOf } from '../toolchains/index.js';
import type { Install, Toolchain } from '../toolchains/toolchain.js';
import type { RepositorySettings } from './settings.js';

/** How one tree is set up: the user's word where there is one, and the toolchain's elsewhere. */
export interface Recipe {
  tree: BaseTree;
  project: Project;
  toolchain: Toolchain | null;
  settings: RepositorySettings;
  image: ImageSource;
  install: Install;
  /** Whether a change to this file may change what the install gives. */
  isInput(path: string): boolean;
}

export async function recipeFor(tree: BaseTree, settings: RepositorySettings): Promise<Recipe> {
  const project = projectOf(tree, settings.build);
  const toolchain = detectToolchain(project);
  const image = settings.image ?? { name: (await toolchain?.image(project)) ?? FALLBACK_IMAGE };
  const common = { tree, project, toolchain, settings, image };
  if (settings.setupCommands === null) {
    const install = (await toolchain?.install(project)) ?? { commands: [], again: [] };
    return { ...common, install, isInput: (path) => toolchain?.installInputs.test(path) ?? false };
  }

  const commands = [...settings.setupCommands];
  const named = new Set(commands.flatMap(wordsOf).map((word) => word.replace(/^\.\//, '')));
  // The user's commands may install for any language, or run a script of the repository's.
  const isInput = (path: string) =>
    named.has(path) || (toolchain?.installInputs.test(path) ?? false) || isManifest(path);
  const tools = (await toolchain?.supplyTools?.(project, commands.join('\n'))) ?? [];
  return { ...common, install: { commands: [...tools, ...commands], again: commands }, isInput };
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
