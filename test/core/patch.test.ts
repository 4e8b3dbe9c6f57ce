import { expect, it } from '@jest/globals';
import { blobId, type FileMode, hashPatch, toPatch } from '../../src/core/patch.js';

const file = (text: string, mode: FileMode = '100644') => ({ mode, bytes: Buffer.from(text) });

it('names bytes as git does', () => {
  expect(blobId(Buffer.from('hello\n'))).toBe('ce013625030ba8dba906f756967f9e9ca394464a');
});

it('sorts changes, lets the later one win, and drops what changes nothing', () => {
  const modeOnly = { path: 'z', before: file('1'), after: file('1', '100755') };
  const later = { path: 'b', before: null, after: file('2') };
  const changedBack = [file('2'), file('1')].map((after) => ({ path: 'a', before: file('1'), after }));
  expect(toPatch([modeOnly, { ...later, after: file('1') }, ...changedBack, later])).toEqual([later, modeOnly]);
});

it('gives patches the same hash only if they make the same change', () => {
  const change = () => ({ path: 'a', before: file('1'), after: file('2') });
  const variants = [
    {},
    { path: 'b' },
    { before: null },
    { after: null },
    { after: file('') },
    { after: file('2', '100755') },
  ];
  expect(new Set(variants.map((variant) => hashPatch([{ ...change(), ...variant }]))).size).toBe(variants.length);
  expect(hashPatch([change()])).toBe(hashPatch([change()]));
});
