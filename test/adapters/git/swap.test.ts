import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from '@jest/globals';
import { undoUnfinishedSwaps } from '../../../src/adapters/git/swap.js';
import { NODE_FLAGS } from '../../support/pty.js';
import { folderOf } from '../../support/trees.js';
import { until } from '../../support/until.js';
import { executable, stateOfDisk } from './real-git.js';

const WRITER = fileURLToPath(new URL('killed-writer.ts', import.meta.url));
/** By then two files are in place, and the third is neither old nor new. */
const LAST_RENAME = 6;

async function killedWhileWriting({ hasGuard }: { hasGuard: boolean }) {
  const folder = await folderOf({ '-a': 'a', b: 'b', c: 'c' });
  const disk = stateOfDisk(folder);
  const noShell = hasGuard ? '' : `${await folderOf({ sh: executable('#!/bin/sh\n') })}:`;
  const { signal } = spawnSync(process.execPath, [...NODE_FLAGS, WRITER, folder, String(LAST_RENAME)], {
    env: { PATH: noShell + process.env.PATH },
  });
  expect(signal).toBe('SIGKILL');
  return { folder, disk };
}

describe('a process that is killed in the middle of writing', () => {
  it('has the files put back by its guard', async () => {
    const { folder, disk } = await killedWhileWriting({ hasGuard: true });

    await until(() => !readdirSync(folder).some((name) => name.startsWith('.patchpilot-')));

    expect(stateOfDisk(folder)).toEqual(disk);
  });

  it('has them put back by the next run if the guard died too, but never over an edit or from a copied journal', async () => {
    const { folder, disk } = await killedWhileWriting({ hasGuard: false });
    const [elsewhere, edited] = [await folderOf({}), join(folder, '-a')];
    cpSync(folder, elsewhere, { recursive: true });
    expect(undoUnfinishedSwaps(elsewhere)).toBe(false);

    renameSync(edited, join(elsewhere, 'ours'));
    writeFileSync(edited, 'mine');
    expect(() => undoUnfinishedSwaps(folder)).toThrow(/not every file could be put back/);
    expect(readFileSync(edited, 'utf8')).toBe('mine');

    renameSync(join(elsewhere, 'ours'), edited);
    expect(undoUnfinishedSwaps(folder)).toBe(true);
    expect(stateOfDisk(folder)).toEqual(disk);
  });
});
