import { lstat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { isTracked } from '../../adapters/git/user-repository.js';
import { type EnvFile, readEnvFile, type Variables, withoutBlanks } from './env-file.js';
import { withoutLentKeys } from './lent-keys.js';
import { userFilePath } from './user-file.js';

export type Environment = Variables;

type Warn = (message: string) => void;

interface EnvFiles {
  dotEnv: EnvFile | null;
  userFile: EnvFile | null;
}

/** They describe the provider that is named beside them, and no other. */
export const OF_ONE_PROVIDER = /^PATCHPILOT_(API_KEY|BASE_URL|MODEL)/;
const PATHS = ['PATCHPILOT_HOME', 'PRIVATE_KEY_PATH', 'DOCKER_CERT_PATH', 'SSL_CERT_FILE'];

/**
 * All variables, strongest first: those that flags stand for, the environment, the nearest `.env`, and the user's own
 * file. An empty value counts as none.
 */
export async function loadEnvironment(
  env: Environment,
  folder: string,
  warn: Warn,
  flags: Environment = {},
): Promise<Environment> {
  return environmentFrom(flags, env, await findEnvFiles(env, folder, warn), warn);
}

/** For work on a project, whose folder may hold a `.env` that is not the user's. */
export async function environmentFrom(
  flags: Environment,
  env: Environment,
  files: EnvFiles,
  warn: Warn,
): Promise<Environment> {
  const merged = mergeSources(flags, env, files);
  if (!files.dotEnv) return merged;
  return withoutLentKeys(merged, mergeSources(flags, env, { ...files, dotEnv: null }), files.dotEnv, warn);
}

export async function findEnvFiles(env: Environment, folder: string, warn: Warn): Promise<EnvFiles> {
  const userPath = userFilePath(env);
  return {
    dotEnv: await findDotEnv(resolve(folder), warn),
    userFile: userPath === null ? null : await readEnvFile(userPath, warn),
  };
}

export function mergeSources(flags: Environment, env: Environment, { dotEnv, userFile }: EnvFiles): Environment {
  const [chosen, given] = [withoutBlanks(flags), withoutBlanks(env)];
  // An endpoint in the environment is meant for this very command, and its key goes nowhere else.
  const live = given.PATCHPILOT_BASE_URL ? { ...given, ...chosen } : over(chosen, given);
  // The user's file is weaker than the repository's.
  const { PATCHPILOT_IMAGE, ...own } = valuesOf(userFile);
  return over(over(live, valuesOf(dotEnv)), withoutBlanks({ PATCHPILOT_DEFAULT_IMAGE: PATCHPILOT_IMAGE, ...own }));
}

/** A key that was saved for one provider or server never goes to another that a stronger source names. */
function over(stronger: Environment, weaker: Environment): Environment {
  const differIn = (read: (source: Environment) => string | undefined) =>
    read(stronger) !== undefined && read(weaker) !== undefined && read(stronger) !== read(weaker);
  const isOtherProvider = differIn(({ PATCHPILOT_PROVIDER: name }) => name?.toLowerCase());
  const isOtherServer = differIn(({ PATCHPILOT_BASE_URL: url }) =>
    url && URL.canParse(url) ? new URL(url).origin : url,
  );
  const isForeign = (name: string) =>
    (isOtherProvider && OF_ONE_PROVIDER.test(name)) || (isOtherServer && name.startsWith('PATCHPILOT_API_KEY'));
  return { ...Object.fromEntries(Object.entries(weaker).filter(([name]) => !isForeign(name))), ...stronger };
}

/** A relative path starts at the file that holds it, wherever the command is run. */
function valuesOf(file: EnvFile | null): Environment {
  if (!file) return {};
  const anchored = Object.entries(file.values)
    .filter(([name, value]) => PATHS.includes(name) && !value.startsWith('~'))
    .map(([name, value]) => [name, resolve(dirname(file.path), value)]);
  return { ...file.values, ...Object.fromEntries(anchored) };
}

async function findDotEnv(start: string, warn: Warn): Promise<EnvFile | null> {
  for (let folder = start; ; folder = dirname(folder)) {
    const path = join(folder, '.env');
    const objection = await objectionTo(path, folder !== start);
    if (objection) warn(`${path} ${objection}, so it is not read.`);
    const file = objection ? null : await readEnvFile(path, warn);
    if (file || dirname(folder) === folder) return file;
  }
}

/** Neither a repository, nor a stranger who can write to a folder such as /tmp, may choose where code and keys go. */
async function objectionTo(path: string, isInParent: boolean): Promise<string | null> {
  const stats = await lstat(path).catch(() => null);
  if (!stats || stats.isDirectory()) return null;
  if (isInParent && ![0, process.getuid?.()].includes(stats.uid)) return 'belongs to another user';
  return (await isTracked(path)) ? 'is tracked by git' : null;
}
