// npm runs this before it packs, and when it installs from a git URL or a folder.
import { execSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

// Under `npm install --global` or `--omit=dev`, npm brings none of the tools for the build. None needs its install script.
if (!existsSync('node_modules/esbuild')) {
  execSync('npm ci --global=false --include=dev --ignore-scripts --prefer-offline --no-audit --no-fund', {
    stdio: 'inherit',
  });
}
await import('./build.mjs');

// To prepare a git URL, npm runs `npm install` in a temporary clone. That inherits `--global`, and so links the clone
// into the place where the package is about to be unpacked. Left there, the link would dangle.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === 'true') {
  const place = join(execSync('npm root --global', { encoding: 'utf8' }).trim(), process.env.npm_package_name);
  const isLink = lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink();
  if (isLink && realpathSync(place) === realpathSync('.')) {
    unlinkSync(place);
    mkdirSync(place);
  }
}
