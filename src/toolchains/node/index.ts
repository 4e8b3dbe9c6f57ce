import { shellQuote } from '../../core/text.js';
import type { Toolchain } from '../toolchain.js';
import { npmUpgrader } from '../upgrades.js';
import { SOURCE_FILE } from './build.js';
import { imageOf } from './image.js';
import { installOf, supplyTools } from './install.js';
import { lint } from './lint.js';
import { TOOLS_FOLDER } from './managers.js';
import { testCommandOf } from './test-command.js';
import { packagesOf } from './workspaces.js';

const INSTALL_INPUTS = [
  'package(-lock)?\\.json|npm-shrinkwrap\\.json|\\.npmrc',
  'pnpm-(lock|workspace)\\.yaml|\\.pnpmfile\\.cjs',
  'yarn\\.lock|\\.yarnrc(\\.yml)?|\\.yarn/(patches|plugins|releases)/.+',
  'patches/[^/]+\\.patch|binding\\.gyp',
];

export const node: Toolchain = {
  name: 'node',
  markerFiles: /^package\.json$/,
  sourceFiles: SOURCE_FILE,
  image: imageOf,
  install: installOf,
  supplyTools,
  installInputs: new RegExp(`(^|/)(${INSTALL_INPUTS.join('|')})$`),
  // Under Plug'n'Play only Yarn could start the tests, and it refuses whenever the committed lock file is out of date.
  profile: `export PATH="${TOOLS_FOLDER}/bin:$PATH" YARN_NODE_LINKER=node-modules`,
  offlineEnv: {
    npm_config_fetch_retries: '0',
    npm_config_prefer_offline: 'true',
    npm_config_update_notifier: 'false',
    pnpm_config_verify_deps_before_run: 'false',
    COREPACK_ENABLE_NETWORK: '0',
  },
  findTestCommand: testCommandOf,
  commandForFiles: (files) => `node --test ${files.map((file) => shellQuote(`./${file}`)).join(' ')}`,
  packages: packagesOf,
  upgrader: npmUpgrader,
  lint,
};
