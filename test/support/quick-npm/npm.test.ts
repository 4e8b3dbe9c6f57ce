import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from '@jest/globals';
import { execa } from 'execa';
import { folderOf } from '../trees.js';

const test = 'node show.js';
const SHOW = "console.log(process.env.npm_lifecycle_event ? 'npm' : 'stand-in'); process.exitCode = 3;";

it.each([
  ['stand-in', { name: 'plain', scripts: { test } }, {}],
  ['npm', { scripts: { pretest: 'true', test } }, {}],
  ['npm', { scripts: { test } }, { '.npmrc': '' }],
])('has the %s run the tests of %j with %j, and passes on their status', async (runner, manifest, files) => {
  const cwd = await folderOf({ 'package.json': JSON.stringify(manifest, null, 2), 'show.js': SHOW, ...files });
  const PATH = `${dirname(fileURLToPath(import.meta.url))}:${process.env.PATH}`;
  const env = { PATH, npm_config_update_notifier: 'false', npm_lifecycle_event: undefined };
  const { stdout, exitCode } = await execa('npm', ['test'], { cwd, env, reject: false });

  expect([stdout.split('\n').at(-1), exitCode]).toEqual([runner, 3]);
});
