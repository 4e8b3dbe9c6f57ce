// npm runs this before it packs, and when it installs from a git URL or a folder.
import { execSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

/**
 * For a git URL, npm first runs `npm install` in a temporary clone, and then this script once more. That install
 * inherits `--global`, and so links the clone into the place where the package is about to be unpacked.
 */
const isCloneLinked = process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === 'true';

function unlinkClone() {
  const place = join(execSync('npm root --global', { encoding: 'utf8' }).trim(), process.env.npm_package_name);
  const isLink = lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink || realpathSync(place) !== realpathSync('.')) return;
  unlinkSync(place);
  mkdirSync(place);
}

async function build() {
  // Under `--global` or `--omit=dev`, npm brings none of the tools. None of them needs its install script.
  if (!existsSync('node_modules/esbuild')) {
    const command = 'npm ci --global=false --include=dev --ignore-scripts --prefer-offline --no-audit --no-fund';
    execSync(command, { stdio: 'inherit' });
  }
  await import('./build.mjs');
}

if (isCloneLinked) unlinkClone();
else await build();
