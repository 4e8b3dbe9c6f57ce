import type { Mirrors } from '../options.js';
import { bundlerMirrors } from './bundler.js';
import { cargoMirror } from './cargo.js';
import type { Variables } from './config.js';
import { goMirrors } from './go.js';
import { mavenMirrors } from './maven.js';
import { npmMirrors } from './npm.js';
import { pythonMirrors } from './python.js';
import type { Registries } from './registries.js';

/** Reads the variables and the user's own files of each package manager. Their secrets are left in `registries`. */
export function readMirrors(env: Variables, registries: Registries): Mirrors {
  const npm = npmMirrors(env, registries);
  return {
    env: {
      ...npm.env,
      ...pythonMirrors(env, registries),
      ...goMirrors(env, registries),
      ...bundlerMirrors(env, registries),
    },
    npmrc: npm.npmrc,
    cargo: cargoMirror(env, registries),
    maven: mavenMirrors(env, registries),
    urls: registries.urls,
  };
}
