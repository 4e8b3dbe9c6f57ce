import semver from 'semver';
import { shellQuote, titled } from '../../core/text.js';
import type { Project } from '../project.js';
import type { Manifest } from './manifest.js';

/** Where package managers go that the image lacks. */
export const TOOLS_FOLDER = '$HOME/.node-tools';

export interface Manager {
  /** `berry` is Yarn from version 2, which shares little with Yarn 1 but its name. */
  kind: 'npm' | 'pnpm' | 'yarn' | 'berry';
  /** Whole, or only the major; `null` where the image's own will do. */
  version: string | null;
  isLocked: boolean;
}

const LOCK_FILES = { pnpm: ['pnpm-lock.yaml'], yarn: ['yarn.lock'], npm: ['package-lock.json', 'npm-shrinkwrap.json'] };
type Name = keyof typeof LOCK_FILES;
const NAMES = Object.keys(LOCK_FILES) as Name[];

const PNPM_BY_LOCK: Record<string, string> = { '5.1': '5', '5.2': '5', '5.3': '6', '5.4': '7', '6.0': '8', '6.1': '8' };
/** Version 10 writes the same lock file as 9, but runs a dependency's install script only where these allow it. */
const PNPM_10_SETTINGS = /(only|ignored)BuiltDependencies|allowBuilds|^(overrides|patchedDependencies|nodeLinker):/m;

export async function managerOf(project: Project, root: Manifest): Promise<Manager> {
  const [, declared, pinned] = /^(npm|pnpm|yarn)@(\d+\.\d+\.\d+(?:-[\w.]+)?)?/.exec(root.packageManager) ?? [];
  const hasLock = (name: Name) => LOCK_FILES[name].some((path) => project.has(path));
  const name =
    NAMES.find((some) => some === declared) ??
    NAMES.find(hasLock) ??
    (project.has('pnpm-workspace.yaml') ? 'pnpm' : project.has('.yarnrc.yml') ? 'yarn' : 'npm');
  const isLocked = hasLock(name);
  const exact = pinned ?? semver.valid(root.volta[name]);
  if (name === 'npm') return { kind: name, version: exact, isLocked };
  if (name === 'pnpm') return { kind: name, version: exact ?? (await pnpmMajor(project, root)), isLocked };
  const version = exact ?? (await yarnMajor(project));
  return { kind: Number.parseInt(version, 10) > 1 ? 'berry' : 'yarn', version, isLocked };
}

async function pnpmMajor(project: Project, { engines, pnpm }: Manifest): Promise<string> {
  const format = /^lockfileVersion: ['"]?(\d\.\d)/m.exec(await project.text('pnpm-lock.yaml'))?.[1] ?? '';
  const settings = `${await project.text('pnpm-workspace.yaml')}\n${JSON.stringify(pnpm)}`;
  const likely = PNPM_BY_LOCK[format] ?? (PNPM_10_SETTINGS.test(settings) ? '10' : '9');
  const range = semver.validRange(engines.pnpm) ?? '*';
  const isAllowed = (major: string) => semver.satisfies(`${major}.999.999`, range);
  return [likely, '10', '9', '8', '7'].find(isAllowed) ?? semver.minVersion(range)?.version ?? likely;
}

async function yarnMajor(project: Project): Promise<string> {
  const format = /^__metadata:\n +version: (\d+)/m.exec(await project.text('yarn.lock'))?.[1];
  if (format) return Number(format) > 6 ? '4' : '3';
  return project.has('.yarnrc.yml') && !project.has('yarn.lock') ? '4' : '1';
}

/** Installs the manager unless the one on PATH will do. Not every release is published, so its major comes next. */
export function supplyManager({ kind, version }: Pick<Manager, 'kind' | 'version'>): string[] {
  if (version === null) return [];
  const [program, source] = kind === 'berry' ? ['yarn', '@yarnpkg/cli-dist'] : [kind, kind];
  const installs = [...new Set([version, version.split('.')[0]])].map(
    (some) => `npm install --global --prefix "${TOOLS_FOLDER}" --no-audit --no-fund ${source}@${some}`,
  );
  // Asked outside the project, where it would try to fetch another version of itself.
  const isThere = `(cd / && COREPACK_ENABLE_NETWORK=0 ${program} --version) 2>/dev/null | grep -Eq '^${version}(\\.|$)'`;
  return [titled(`npm install --global ${source}@${version}`, [isThere, ...installs].join(' || '))];
}

/** How the project's scripts and programs are started. */
export interface Launcher {
  script(name: string): string;
  /** A line of shell, with the surroundings that a script gets. */
  line(text: string): string;
}

/** npm starts scripts whatever installed the packages: it is always there, and never stops to check the install. */
export async function launcherOf(project: Project, root: Manifest): Promise<Launcher> {
  const { kind } = await managerOf(project, root);
  // npm refuses to work where this field names another manager.
  const npm = kind !== 'npm' && root.devEngines ? 'npm --force' : 'npm';
  return {
    script: (name) => (name === 'test' ? `${npm} test` : `${npm} run ${shellQuote(name)}`),
    line: (text) => `${npm} exec --offline --call ${shellQuote(text)}`,
  };
}
