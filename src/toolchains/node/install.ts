import { posix } from 'node:path';
import { shellQuote, titled } from '../../core/text.js';
import type { Project } from '../project.js';
import type { Install } from '../toolchain.js';
import { type Manager, managerOf, supplyManager } from './managers.js';
import { dependenciesOf, type Manifest } from './manifest.js';
import { undeclaredRunners } from './test-command.js';
import { readWorkspace, type Workspace } from './workspaces.js';

/** No check of `engines`, no git hooks (there is no .git), and no browsers (the image could not run them). */
const SETTINGS = `export ${[
  'npm_config_engine_strict=false npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false',
  'HUSKY=0 PUPPETEER_SKIP_DOWNLOAD=1 PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD=1 CYPRESS_INSTALL_BINARY=0',
].join(' ')}; unset NODE_ENV`;

/** A git repository or a URL. `npm:`, `file:`, `workspace:` and the like need only the registry. */
const HOSTED_ELSEWHERE = /^(git(\+\w+|hub|lab)?|https?|ssh|bitbucket|gist):|^git@|^\w[\w.-]*\/[\w.-]+(#|$)/;
/** Yarn 1 does not read the file in which the operator's scoped registries arrive, unless it is named as the user's. */
const YARN_SCOPES = '[ -z "$npm_config_globalconfig" ] || export YARN_USERCONFIG="$npm_config_globalconfig"';
/** Yarn 1 keeps every package unpacked, those for other platforms too: often several times the size of node_modules. */
const DROP_YARN_CACHE = ' && rm -rf "$HOME/.cache/yarn"';
const SUPPLIED = 'node_modules/.supplied';

interface Dialect {
  /** What the project's own CI would run, given a lock file. */
  frozen: string;
  /** Lets the lock file follow the manifest. */
  loose: string;
  noScripts: string;
  /** Lets conflicting peers pass, where the manager minds them. */
  anyPeers?: string;
  /** Runs the install scripts of dependencies. */
  rebuild: string;
}

/** One script that fails stops the rest, so each package then gets its own turn. */
const NPM_REBUILD =
  `npm rebuild || for file in $(grep -slE '"((pre|post)?install|gypfile)":' node_modules/*/package.json node_modules/@*/*/package.json);` +
  ' do folder=$(dirname "$file"); npm rebuild "$(echo "$folder" | cut -d/ -f2-)"; done';

/** Yarn 1 counts its own unpacking against each download, so on a busy machine its 30 seconds run out. */
const YARN_OPTIONS = '--ignore-engines --network-timeout 300000';

const DIALECTS: Record<Manager['kind'], Dialect> = {
  npm: {
    frozen: 'npm ci',
    loose: 'npm install',
    noScripts: '--ignore-scripts',
    anyPeers: '--legacy-peer-deps',
    rebuild: NPM_REBUILD,
  },
  pnpm: {
    frozen: 'pnpm install --frozen-lockfile',
    loose: 'pnpm install --no-frozen-lockfile',
    noScripts: '--ignore-scripts',
    anyPeers: '--no-strict-peer-dependencies',
    rebuild: 'pnpm rebuild --recursive',
  },
  yarn: {
    frozen: `yarn install --frozen-lockfile ${YARN_OPTIONS}`,
    loose: `yarn install ${YARN_OPTIONS}`,
    noScripts: '--ignore-scripts',
    rebuild: NPM_REBUILD,
  },
  berry: {
    frozen: 'yarn install --immutable',
    loose: 'yarn install --no-immutable',
    noScripts: '--mode=skip-build',
    rebuild: 'yarn rebuild',
  },
};

export async function installOf(project: Project): Promise<Install> {
  const workspace = await readWorkspace(project);
  const manifests = [workspace.root, ...workspace.members];
  const manager = await managerOf(project, workspace.root);
  const runners = await undeclaredRunners(project, workspace);
  const hasDependencies = manifests.some((manifest) => Object.keys(dependenciesOf(manifest)).length > 0);
  if (!hasDependencies && runners.length === 0) return { commands: [], again: [] };

  const { frozen, loose } = DIALECTS[manager.kind];
  // A project with no lock file has chosen to have none.
  const unlocked =
    manager.kind === 'berry' ? loose : `${loose} --no-${manager.kind === 'npm' ? 'package-lock' : 'lockfile'}`;
  const [first, following] = manager.isLocked ? [frozen, loose] : [unlocked, unlocked];
  const call = await withRegistry(project, manager, 'fetch');
  const fetch = (command: string) =>
    titled(
      command,
      `fetch() { ${withFallbacks(command, following, DIALECTS[manager.kind], manifests)}; }; ${SETTINGS}; ${call}${manager.kind === 'yarn' ? DROP_YARN_CACHE : ''}`,
    );
  const supplyRunners = runners.length > 0 ? [titled(`npm install ${runners.join(' ')}`, supply(runners))] : [];
  return {
    commands: [
      ...[manager, ...otherManagers(manager, manifests)].flatMap(supplyManager),
      ...(hasDependencies ? [fetch(first)] : []),
      ...supplyRunners,
    ],
    again: [fetch(following), ...supplyRunners],
    isPresent: presenceOf(workspace, manager, runners),
    // What `prepare` builds, the test command builds again.
    ownScripts: manifests
      .flatMap(({ scripts }) => [scripts.install ?? [], scripts.postinstall ?? []].flat())
      .join('\n'),
  };
}

export async function supplyTools(project: Project, setup: string): Promise<string[]> {
  const manager = await managerOf(project, (await readWorkspace(project)).root);
  const isCalled = manager.kind !== 'npm' && /\b(pnpm|yarn)\b/.test(setup);
  return isCalled ? supplyManager(manager) : [];
}

/** Those that scripts call, although another installs. */
function otherManagers({ kind }: Manager, manifests: readonly Manifest[]): Pick<Manager, 'kind' | 'version'>[] {
  const scripts = manifests.flatMap((manifest) => Object.values(manifest.scripts)).join('\n');
  const others = [{ kind: 'yarn', version: '1' } as const, { kind: 'pnpm', version: '9' } as const];
  return kind === 'npm' ? others.filter((other) => new RegExp(`(^|[&|;] *)${other.kind} `, 'm').test(scripts)) : [];
}

/**
 * If the plain way fails, fetching and running scripts are taken apart. Only the first has to succeed: a script may
 * want a browser, a git repository or a host that is out of reach, and the tests will show whether that matters.
 */
function withFallbacks(first: string, loose: string, dialect: Dialect, manifests: readonly Manifest[]): string {
  const bare = `${loose} ${dialect.noScripts}`;
  const fetch = [bare, ...(dialect.anyPeers ? [`${bare} ${dialect.anyPeers}`] : [])].join(' || ');
  const removals = manifests.flatMap(removeHostedElsewhere);
  const lastResort = removals.length > 0 ? ` || { ${removals.join(' && ')} && { ${fetch}; }; }` : '';
  const ownScripts = manifests.flatMap(({ folder, scripts }) =>
    ['install', 'postinstall', 'prepare']
      .filter((name) => scripts[name])
      .map((name) => `(cd ${shellQuote(`./${folder}`)} && npm run ${name})`),
  );
  return `${first} || { { ${fetch}${lastResort}; } && { ${[dialect.rebuild, ...ownScripts, 'true'].join('; ')}; }; }`;
}

function removeHostedElsewhere({ folder, devDependencies }: Manifest): string[] {
  const names = Object.keys(devDependencies).filter((name) => HOSTED_ELSEWHERE.test(devDependencies[name] ?? ''));
  const script =
    'const [file, ...names] = process.argv.slice(1), manifest = require(file);' +
    'for (const name of names) delete manifest.devDependencies[name];' +
    'fs.writeFileSync(file, JSON.stringify(manifest, null, 2) + "\\n")';
  const words = [script, `./${posix.join(folder, 'package.json')}`, ...names];
  return names.length > 0 ? [`node -e ${words.map(shellQuote).join(' ')}`] : [];
}

/** Yarn has a default registry of its own. It is sent to npm's, which is the one that an operator mirrors or allows. */
async function withRegistry(project: Project, { kind, isLocked }: Manager, command: string): Promise<string> {
  const registry = '$(npm config get registry | sed "s|/$||")';
  if (kind === 'berry' && !/^npmRegistryServer:/m.test(await project.text('.yarnrc.yml'))) {
    return `export YARN_NPM_REGISTRY_SERVER="\${YARN_NPM_REGISTRY_SERVER:-${registry}}"; ${command}`;
  }
  if (kind !== 'yarn' || /^"?registry\b/m.test(await project.text('.yarnrc'))) return command;
  const start = `theirs=$(cd / && yarn --no-default-rc config get registry); export YARN_REGISTRY="${registry}"; ${YARN_SCOPES}`;
  if (!isLocked) return `${start}; ${command}`;
  // Yarn 1 fetches from the addresses in its lock file, whatever the setting. They go back, as the file may be in a patch.
  const swap = (from: string, to: string) =>
    `sed "s|resolved \\"${from}/|resolved \\"${to}/|" yarn.lock >"$HOME/yarn.lock" && cat "$HOME/yarn.lock" >yarn.lock`;
  const [forth, back] = [swap('$theirs', '$YARN_REGISTRY'), swap('$YARN_REGISTRY', '$theirs')];
  return `${start}; if grep -qF "$theirs/" yarn.lock; then ${forth} && ${command} && ${back}; else ${command}; fi`;
}

/** Apart from the project's own packages, so that those stay as locked, and linked in, so that tests can import them. */
function supply(runners: readonly string[]): string {
  const link = `ln -sfn ".supplied/node_modules/$name" "node_modules/$name" && ln -sf "../.supplied/node_modules/.bin/$name" node_modules/.bin/`;
  const install = `npm install --prefix ${SUPPLIED} --no-audit --no-fund "$name"`;
  return `mkdir -p node_modules/.bin ${SUPPLIED} && for name in ${runners.join(' ')}; do [ -e "node_modules/.bin/$name" ] || { ${install} && ${link}; } || exit; done`;
}

function presenceOf({ root, members }: Workspace, { kind }: Manager, runners: readonly string[]): string | undefined {
  // Only the root's node_modules comes with an image, and pnpm gives each member its own.
  if (members.length > 0 && kind === 'pnpm') return undefined;
  const names = [root, ...members].flatMap(({ dependencies, devDependencies }) =>
    Object.entries({ ...dependencies, ...devDependencies }).flatMap(([name, range]) =>
      HOSTED_ELSEWHERE.test(range) ? [] : name,
    ),
  );
  // The links between members in the user's own folder lead to the user's source, not to the patched one.
  const folders = members.length > 0 ? ['node_modules'] : ['node_modules', '../node_modules'];
  const isThere = folders.map((folder) => `[ -e "${folder}/$name" ]`).join(' || ');
  const each = (words: readonly string[], test: string) =>
    words.length > 0
      ? [`for name in ${[...new Set(words)].map(shellQuote).join(' ')}; do ${test} || exit 1; done`]
      : [];
  return [...each(names, isThere), ...each(runners, `${isThere} || command -v "$name"`)].join('; ') || undefined;
}
