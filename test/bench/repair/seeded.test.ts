import { cpSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { execa } from 'execa';
import { readSuite, SEEDED_SUITE } from '../../../src/bench/repair/suite.js';
import { gitBytes } from '../../adapters/git/real-git.js';
import { describeNeeding } from '../../support/needs.js';
import { folderOf } from '../../support/trees.js';

const cases = readSuite(SEEDED_SUITE);
const inLanguage = (prefix: string) => cases.filter(({ id }) => id.startsWith(`${prefix}-`));

const checkCases = (prefix: string) => () =>
  it.each(inLanguage(prefix))('$id fails its hidden test until it gets its reference fix', async (row) => {
    const cwd = await folderOf({});
    for (const part of [row.repo, row.hidden]) cpSync(part, cwd, { recursive: true });
    // Python would take a cached module for a fix of the same size, made in the same second.
    const env = { PYTHONDONTWRITEBYTECODE: '1' };
    const runHiddenTest = () => execa('sh', ['-c', row.hiddenTest], { cwd, env, all: true, reject: false });

    const before = await runHiddenTest();
    gitBytes(cwd, ['apply'], row.referenceFix);
    const { exitCode, all } = await runHiddenTest();

    expect(before.exitCode).not.toBe(0);
    expect({ exitCode, all }).toEqual({ exitCode: 0, all });
  });

describe('in JavaScript', checkCases('js'));
describeNeeding('pytest', 'in Python', checkCases('py'));
describeNeeding('cmake', 'in C++', checkCases('cpp'));

it('has no case that these tests pass over', () => {
  expect(['cpp', 'js', 'py'].map((prefix) => inLanguage(prefix).length)).toEqual([10, 7, 7]);
  expect(cases).toHaveLength(24);
});
