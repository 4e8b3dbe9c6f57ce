import { fileURLToPath } from 'node:url';
import { folderSource } from '../src/adapters/git/folder.js';
import { installProxy } from '../src/adapters/network/proxy.js';
import { snapshotCache } from '../src/adapters/sandboxes/cache.js';
import { dockerSandboxes } from '../src/adapters/sandboxes/docker/index.js';
import { hasCode, messageOf } from '../src/core/errors.js';
import { imageNameOf } from '../src/core/ports/sandbox.js';
import type { Environment } from '../src/runtime/settings/environment.js';
import { readSettings } from '../src/runtime/settings/settings.js';
import { recipeFor } from '../src/setup/recipe.js';
import { NO_SETTINGS } from '../src/setup/settings.js';

const PASSED_ON = ['PATH', 'HOME', 'DOCKER_HOST', 'DOCKER_TLS_VERIFY', 'DOCKER_CERT_PATH', 'PATCHPILOT_IMAGE'];

/** Docker if a container really starts; else this machine, since the only code that runs is the demo's own. */
export async function chooseSandbox(
  machine: Environment,
  say: (text: string) => void,
  signal: AbortSignal,
): Promise<Environment> {
  const env = Object.fromEntries(PASSED_ON.map((name) => [name, machine[name] || undefined]));
  const settings = readSettings(env, process.cwd());
  const tree = await folderSource(fileURLToPath(new URL('../fixtures/pager/repository', import.meta.url)))(signal);
  const source = (await recipeFor(tree, { ...NO_SETTINGS, ...settings.chosen })).image;
  const image = imageNameOf(source);
  const sandboxes = dockerSandboxes({
    env,
    limits: settings.containerLimits,
    relayImage: settings.relayImage,
    proxy: installProxy(settings.network),
    cache: snapshotCache({ folder: settings.home, maxBytes: 0 }),
    onPull() {
      throw new Error(`the demo downloads nothing. To see it use Docker, first run: docker pull ${image}`);
    },
    onError: (error) => say(messageOf(error)),
  });
  try {
    await sandboxes.check();
    await (await sandboxes.snapshot({ tree, image: source, services: [], cacheKey: null }, signal)).dispose();
    say(`Tests run in Docker, in ${image}.`);
    return env;
  } catch (error) {
    if (!hasCode(error, 'sandbox_unavailable', 'image_unusable')) throw error;
    say(`${error.message}\nSo the demo runs its own fixture locally, without a container.`);
    return { ...env, PATCHPILOT_SANDBOX: 'local' };
  } finally {
    await tree.dispose();
  }
}
