import { shellQuote, titled } from '../../core/text.js';
import { inFolders } from '../in-folders.js';
import type { Project } from '../project.js';
import type { Install, Shell, Toolchain } from '../toolchain.js';
import { CHOICE_FILE, chooseImage, compilerCommands } from './compiler.js';
import { readPackages, readWorkspaces, type Workspace } from './crates.js';
import { findAddingFeatures } from './features.js';

const BUILD_TIMEOUT_MS = 15 * 60_000;
/** The first run of the tests must have as much to build as later ones, because their time limit comes from it. */
const USE_TRIAL_TARGET =
  'export CARGO_TARGET_DIR="$HOME/trial-target"; [ -d "$CARGO_TARGET_DIR" ] || cp -Rp "$HOME/target" "$CARGO_TARGET_DIR"';

/** The operator's mirror has to stay in the settings: Cargo files what it fetches under the registry's address. */
const MAKE_HOME = titled(
  "make Cargo's home",
  'mkdir -p "$HOME/.cargo" && { [ -z "$PATCHPILOT_CARGO_CONFIG" ] || cp "$PATCHPILOT_CARGO_CONFIG" "$HOME/.cargo/config.toml"; }',
);

export const rust: Toolchain = {
  name: 'rust',
  markerFiles: /^Cargo\.toml$/,
  sourceFiles: /\.rs$/,
  image: chooseImage,
  install,
  supplyTools: async (_, setup) => (/\bcargo\b/.test(setup) ? [MAKE_HOME] : []),
  installInputs: /(^|\/)(Cargo\.(toml|lock)|rust-toolchain(\.toml)?|\.cargo\/config(\.toml)?)$/,
  profile: [
    // An image that has brought its own crates keeps them, unless an install has begun in HOME.
    '{ [ -d "$CARGO_HOME/registry" ] && [ ! -d "$HOME/.cargo" ]; } || export CARGO_HOME="$HOME/.cargo"',
    'export CARGO_TARGET_DIR="$HOME/target" RUSTUP_AUTO_INSTALL=0',
    // Debugging information is most of a target folder's size, and every sandbox gets a copy.
    '[ -n "$CARGO_PROFILE_DEV_DEBUG" ] || export CARGO_PROFILE_DEV_DEBUG=0',
    // Without a lock file, the newest release of a dependency may need a newer compiler.
    'export CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback',
    `[ ! -f ${CHOICE_FILE} ] || . ${CHOICE_FILE}`,
  ].join('; '),
  offlineEnv: { CARGO_NET_OFFLINE: 'true' },
  async findTestCommand(project, sandbox) {
    const steps = [];
    for (const workspace of await readWorkspaces(project)) {
      steps.push({ folder: workspace.folder, command: await chooseCommand(project, workspace, sandbox) });
    }
    return steps.length > 0 ? inFolders(steps) : null;
  },
  packages: readPackages,
  lint: {
    findCommands: async (project) => (project.has('Cargo.toml') ? ['cargo fmt --all -- --check'] : []),
    settings: /^\.?rustfmt\.toml$/,
  },
};

async function install(project: Project): Promise<Install> {
  const workspaces = await readWorkspaces(project);
  const inEach = (some: readonly Workspace[], command: string) =>
    inFolders(some.map(({ folder }) => ({ folder, command })));
  const compiler = await compilerCommands(project, workspaces);
  const again = workspaces.length > 0 ? [inEach(workspaces, 'cargo fetch')] : [];
  const fetching = workspaces.filter(({ members }) => members.some(({ uses }) => uses.includes(null)));
  if (fetching.length === 0) return { commands: compiler, again };

  const builds = fetching.map(async (workspace) => {
    const tries = (await commandsFor(project, workspace)).map((command) => `${command} --no-run`);
    // The project's own crates are built afresh, whatever the times of their files say.
    const clean = ['cargo', 'clean', ...workspace.members.flatMap(({ name }) => ['-p', name])].map(shellQuote);
    return titled(
      'cargo test --no-run',
      `${inEach([workspace], `{ ${tries.join(' || ')}; ${clean.join(' ')}; }`)} || true`,
    );
  });
  return {
    commands: [MAKE_HOME, ...compiler, inEach(fetching, 'cargo fetch'), ...(await Promise.all(builds))],
    again,
    isPresent: `[ -d "$CARGO_HOME/registry" ] && { ${inEach(fetching, 'cargo fetch --locked')}; }`,
  };
}

/** The ways to test a workspace, the most thorough first. */
async function commandsFor(project: Project, workspace: Workspace): Promise<string[]> {
  const plain = workspace.manifest.workspace ? 'cargo test --workspace' : 'cargo test';
  const features = (await findAddingFeatures(project, workspace)).map((feature) =>
    workspace.manifest.workspace ? feature : feature.slice(feature.indexOf('/') + 1),
  );
  return features.length > 0 ? [`${plain} --features ${shellQuote(features.join(','))}`, plain] : [plain];
}

/** Cargo runs no test unless all of them build, so features and members that do not build here are left out. */
async function chooseCommand(project: Project, workspace: Workspace, sandbox: Shell): Promise<string> {
  const { folder, members } = workspace;
  async function builds(command: string): Promise<boolean> {
    const build = inFolders([{ folder, command: `${command} --no-run` }]);
    return (await sandbox.exec(`${USE_TRIAL_TARGET}; ${build}`, { timeoutMs: BUILD_TIMEOUT_MS })).exitCode === 0;
  }
  const commands = await commandsFor(project, workspace);
  const plain = commands.at(-1) ?? '';
  if (commands.length === 1 && members.length <= 1) return plain;
  for (const command of commands) if (await builds(command)) return command;

  const broken: string[] = [];
  for (const { name } of members.length > 1 ? members : []) {
    if (!(await builds(`cargo test -p ${shellQuote(name)}`))) broken.push(`--exclude ${shellQuote(name)}`);
  }
  return broken.length < members.length ? [plain, ...broken].join(' ') : plain;
}
