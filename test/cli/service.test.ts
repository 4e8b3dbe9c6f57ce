import { readdir } from 'node:fs/promises';
import { expect, it } from '@jest/globals';
import type { Environment } from '../../src/runtime/settings/environment.js';
import { folderOf } from '../support/trees.js';
import { patchpilot, patchpilotJson } from './command-line.js';

const DOWN = { DATABASE_URL: 'postgres://me:CANARY@127.0.0.1:1/patchpilot' };

it.each<[string, Environment, RegExp]>([
  ['worker', {}, /DATABASE_URL is not set.*`serve` does the work/s],
  ['worker', DOWN, /APP_ID is not set/],
  ['backup file', {}, /There is no database in/],
  ['backup file', DOWN, /ECONNREFUSED/],
  ['backup .', DOWN, /not a plain file/],
  ['backup missing/file', DOWN, /cannot be written/],
  ['restore missing', {}, /missing cannot be read/],
  ['restore .', {}, /it is a folder/],
  ['queue', {}, /status.*pause.*resume/s],
])('`%s` with %j says what is wrong, and leaves no file', async (line, env, words) => {
  const folder = await folderOf({});

  const { status, stderr } = await patchpilot(folder, line.split(' '), { env: { PATCHPILOT_HOME: folder, ...env } });

  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(words) });
  expect(stderr).not.toContain('CANARY');
  expect(await readdir(folder)).toEqual([]);
});

it('gives an error and no figures as JSON when the queue cannot be read', async () => {
  const { json } = await patchpilotJson(await folderOf({}), ['queue', 'status'], { env: DOWN });

  expect(json).toEqual({ error: expect.objectContaining({ code: 'store_failed' }) });
});
