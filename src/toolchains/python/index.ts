import type { Toolchain } from '../toolchain.js';
import { pipUpgrader } from '../upgrades.js';
import { chooseImage } from './image.js';
import { NATIVE_SOURCE, planInstall } from './install.js';
import { readDistributions } from './manifests.js';
import { nameOf } from './requirements.js';
import { commandForFiles, findTestCommand } from './test-command.js';
import { PROFILE, supplyPip } from './virtualenv.js';

const MANIFESTS =
  /(^|\/)(pyproject\.toml|setup\.(py|cfg)|tox\.ini|Pipfile(\.lock)?|(uv|poetry)\.lock|([^/]*(requirements|constraints)[^/]*|(requirements|reqs)(\.d)?\/[^/]+)\.(txt|in|pip))$/;
const NATIVE_MANIFESTS = /(^|\/)(Cargo\.(toml|lock)|meson\.build|CMakeLists\.txt)$/;

const SETTINGS_FILES = [
  'pyproject.toml',
  'setup.cfg',
  'tox.ini',
  'ruff.toml',
  '.ruff.toml',
  '.flake8',
  '.isort.cfg',
  '.pre-commit-config.yaml',
];
const LINTERS = [
  { sign: /^(\[tool\.ruff\b|\.?ruff\.toml$)/m, command: 'ruff check --no-fix --no-cache .' },
  { sign: /^\[(tool\.ruff\.)?format\]|id: ruff-format/m, command: 'ruff format --check --no-cache .' },
  { sign: /^\[(tool\.)?flake8\]/m, command: 'flake8' },
  { sign: /^\[tool\.black\]|id: black/m, command: 'black --check .' },
  { sign: /^(\[(tool[.:])?isort\]|\.isort\.cfg$)/m, command: 'isort --check-only .' },
];

export const python: Toolchain = {
  name: 'python',
  markerFiles: /^(pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt|Pipfile|tox\.ini|pytest\.ini)$/,
  sourceFiles: /\.py$/,
  image: chooseImage,
  install: planInstall,
  supplyTools: async (_, setup) => (/\bpip3?\b/.test(setup) ? supplyPip() : []),
  installInputs: new RegExp([MANIFESTS, NATIVE_MANIFESTS, NATIVE_SOURCE].map(({ source }) => source).join('|')),
  profile: PROFILE,
  offlineEnv: { PIP_RETRIES: '0', PIP_DISABLE_PIP_VERSION_CHECK: '1', UV_OFFLINE: '1', UV_NO_SYNC: '1' },
  findTestCommand,
  commandForFiles,
  async packages(project) {
    const all = await readDistributions(project);
    return all.map(({ folder, runtime, tests }) => {
      const names = new Set([...runtime, ...tests].map(nameOf));
      // The root's tests may use any part, with no manifest to say so.
      const used = all.filter(
        (other) => other.folder !== folder && (folder === '' || (other.name !== '' && names.has(other.name))),
      );
      return { folder, dependsOn: used.map((other) => other.folder) };
    });
  },
  upgrader: pipUpgrader,
  lint: {
    async findCommands(project) {
      const files = SETTINGS_FILES.filter((name) => project.has(name));
      // A file's name counts as one of its lines: `ruff.toml` configures ruff by being there.
      const settings = [...files, ...(await Promise.all(files.map(project.text)))].join('\n');
      return LINTERS.filter(({ sign }) => sign.test(settings)).map(({ command }) => command);
    },
    settings: /^(\.?ruff\.toml|\.flake8|\.isort\.cfg)$/,
  },
};
