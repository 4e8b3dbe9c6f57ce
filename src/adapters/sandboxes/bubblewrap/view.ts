import { lstatSync, readlinkSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { isWithin } from '../../../core/paths.js';
import { modulesOf, toolEnv } from '../host/env.js';
import type { HostOptions } from '../host/sandbox.js';
import { type Mount, OWN_FOLDER, WORKSPACE } from './layout.js';
import { namesIn, realPathOf, toolchainPaths } from './toolchains.js';

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/nix/store'];
/** Parts of those that hold this machine's own settings, or applications such as the worker itself. */
const NOT_SYSTEM = ['/usr/etc', '/usr/local/etc', '/usr/src', '/usr/local/src', '/usr/local/ssl/private'];
/** No tool is taken from these. */
const RESERVED = ['/dev', '/etc', '/proc', '/sys', '/var/run', '/run/user', '/run/secrets', WORKSPACE, OWN_FOLDER];

/** All that is shown of /etc: what programs need to start, and where nobody keeps a secret. */
const SETTINGS = [
  ['alternatives', 'ld.so.cache', 'ld.so.conf', 'ld.so.conf.d', 'os-release', 'debian_version'],
  ['localtime', 'timezone', 'locale.alias', 'mime.types', 'protocols', 'services', 'fonts', 'terminfo'],
  ['ssl/certs', 'ssl/cert.pem', 'ssl/openssl.cnf', 'ca-certificates', 'crypto-policies'],
  ['pki/ca-trust', 'pki/java', 'pki/tls/cert.pem', 'pki/tls/certs/ca-bundle.crt', 'pki/tls/openssl.cnf'],
  ['maven/m2.conf', 'maven/logging', 'm2.conf'],
].flat();
const LANGUAGE_SETTINGS = /^(java|python|php|perl)/;

/** Where a tool's folder may hold a registry's token or the like. */
const SECRETS = [
  ['.env', '.netrc', '.npmrc', 'etc/npmrc', 'npmrc', 'npm/npmrc', 'pip.conf', '.condarc'],
  ['credentials', 'credentials.toml', 'auth.json', 'conf/settings.xml', 'management/jmxremote.password'],
].flat();

const existing = (paths: (string | null | undefined)[]) => paths.flatMap((path) => (path && realPathOf(path)) || []);

function settingsPaths(): string[] {
  const names = [...SETTINGS, ...namesIn('/etc').filter((name) => LANGUAGE_SETTINGS.test(name))];
  return [...names.map((name) => join('/etc', name)), '/usr/local/etc/php'];
}

/** The secrets that a shown folder may hold, also in each version that a version manager has installed. */
function secretsIn(folder: string): string[] {
  const versions = ['versions', 'versions/node', 'installs/nodejs', 'installs/node'].flatMap((parent) =>
    namesIn(join(folder, parent)).map((version) => join(folder, parent, version)),
  );
  const inVersions = versions.flatMap((version) => [join(version, 'etc/npmrc'), join(version, 'pip.conf')]);
  // A version manager is a clone of its public repository. Any other clone may be private, or have a token in its address.
  const clone = versions.length === 0 ? join(folder, '.git') : null;
  return existing([clone, ...SECRETS.map((secret) => join(folder, secret)), ...inVersions]);
}

/** Shows `source` at `path`. A folder that holds something hidden is shown piece by piece, so that it is simply absent. */
function mountsFor(path: string, source: string, hidden: readonly string[]): Mount[] {
  if (hidden.includes(source)) return [];
  if (lstatSync(source, { throwIfNoEntry: false })?.isSymbolicLink()) return [{ path, target: readlinkSync(source) }];
  if (!hidden.some((other) => isWithin(other, source))) return [{ path, source }];
  return namesIn(source).flatMap((name) => mountsFor(join(path, name), join(source, name), hidden));
}

/**
 * What a sandbox sees of this machine, all of it read-only: the system and the user's toolchains.
 * @param programs must be runnable inside, wherever they are
 */
export function hostView({ env, dependenciesFrom, cache }: HostOptions, programs: string[]): Mount[] {
  const home = resolve(env.HOME ?? homedir());
  const socket = env.DOCKER_HOST?.match(/^unix:\/\/(.*)/)?.[1];
  const ownHome = env.PATCHPILOT_HOME?.replace(/^~(?=$|\/)/, () => home) ?? join(home, '.patchpilot');
  const secrets = existing([cache.folder, ownHome, socket, env.PRIVATE_KEY_PATH, '.env']);
  // A tool may live inside one of these, and is then shown alone.
  const personal = existing([home, homedir(), tmpdir(), dependenciesFrom]);

  const isFit = (path: string) =>
    dirname(path) !== '/' &&
    ![...RESERVED, ...personal].some((folder) => isWithin(folder, path)) &&
    ![...RESERVED, ...secrets].some((folder) => isWithin(path, folder));
  const tools = [...new Set(toolchainPaths(toolEnv(env, dependenciesFrom), programs, home))].flatMap((path) => {
    const source = realPathOf(path);
    return source && isFit(source) && isFit(path)
      ? [
          { path, source },
          { path: source, source },
        ]
      : [];
  });
  const modules = existing([modulesOf(dependenciesFrom)]);
  const wanted = [
    ...SYSTEM.filter(realPathOf).map((path) => ({ path, source: path })),
    ...settingsPaths().flatMap((path) => existing([path]).map((source) => ({ path, source }))),
    ...tools,
    // Node and npm look upward from the workspace.
    ...modules.map((source) => ({ path: '/node_modules', source })),
  ].sort((a, b) => a.path.length - b.path.length);

  const hidden = [...secrets, ...personal, ...existing(NOT_SYSTEM)];
  const mounts: Mount[] = [];
  for (const { path, source } of wanted) {
    if (mounts.some((mount) => isWithin(path, mount.path))) continue;
    const pieces = mountsFor(path, source, [...hidden, ...secretsIn(source)]);
    mounts.push(...pieces.filter((piece) => !mounts.some((mount) => isWithin(piece.path, mount.path))));
  }
  return mounts;
}
