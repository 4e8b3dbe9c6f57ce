import { PatchPilotError } from '../../core/errors.js';
import type { ImageSource } from '../../core/ports/sandbox.js';
import type { ReadableTree } from '../../core/ports/source.js';
import type { Limits } from '../../core/task.js';
import type { RepositorySettings } from '../../setup/settings.js';
import type { RepositoryConfig } from './config-schema.js';
import { readConfig } from './repository-config.js';
import type { Settings } from './settings.js';

/** The settings of one run: the user's over the repository's, and no limit above the operator's. */
export async function settingsFor(
  tree: ReadableTree,
  operator: Settings,
  testCommand?: string,
): Promise<{ settings: RepositorySettings; limits: Limits }> {
  const config = await readConfig(tree);
  const { limits, chosen } = operator;
  return {
    settings: {
      image: chosen.image ?? imageOf(config, operator) ?? operator.defaultImage,
      setupCommands: chosen.setupCommands ?? config.setup ?? null,
      testCommand: testCommand ?? config.test ?? null,
      lintCommand: config.lint ?? null,
      build: chosen.build ?? config.build ?? 'auto',
      env: config.env ?? {},
      services: Object.entries(config.services ?? {}).map(([name, { image, env, ready }]) => ({
        name,
        image,
        env: env ?? {},
        ready: ready ?? null,
      })),
      protectedPaths: (config.protected ?? []).map((path) => path.replace(/^\.\//, '/')),
    },
    limits: { ...limits, attempts: Math.min(limits.attempts, config.attempts ?? limits.attempts) },
  };
}

function imageOf({ image, dockerfile }: RepositoryConfig, { allowsBuilds, sandbox }: Settings): ImageSource | null {
  if (image) return { name: image };
  if (!dockerfile) return null;
  if (allowsBuilds || sandbox !== 'docker') return { dockerfile };
  throw new PatchPilotError(
    'config_invalid',
    "This repository names a `dockerfile`, and this PatchPilot builds no images: a build runs as root, with the engine's network.",
    'Name an `image` instead, or ask the operator to set PATCHPILOT_ALLOW_BUILDS=true.',
  );
}
