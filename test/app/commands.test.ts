import { expect, it } from '@jest/globals';
import { findCommand } from '../../src/app/commands.js';

it.each([
  ['/patchpilot retry', null],
  ['/patchpilot retry.', null],
  ['  /PatchPilot   Retry \r\n', null],
  ['/patchpilot retry: look at the rounding', 'look at the rounding'],
  ['/patchpilot retry ./src is the place', './src is the place'],
  ['Thanks.\r\n/patchpilot retry one\r\ntwo', 'one\ntwo'],
  ['> /patchpilot retry old\n\n/patchpilot retry new', 'new'],
  ['/patchpilot retry\n```diff\n-a\n+b\n```', '```diff\n-a\n+b\n```'],
])('finds the command in %j, with the hint %j', (comment, hint) => {
  expect(findCommand(comment)).toEqual({ name: 'retry', words: hint });
});

it('finds the command to verify', () => {
  expect(findCommand('Thanks.\n/PatchPilot Verify')).toEqual({ name: 'verify', words: null });
});

it.each([
  '> /patchpilot retry\ndid this work?',
  '> You wrote:\n/patchpilot retry',
  '```\n/patchpilot retry\n```',
  '~~~\n/patchpilot retry',
  '````\n```\n/patchpilot retry\n````',
  '    /patchpilot retry',
  '`/patchpilot retry`',
  '<!--\n/patchpilot retry\n-->',
  '<pre>\n\n/patchpilot retry\n</pre>',
  'Try /patchpilot retry',
  '/patchpilot retrying',
  '/patchpilot retry-later',
  '/patchpilot verifying',
  '> /patchpilot verify',
  '',
])('finds no command in %j', (comment) => {
  expect(findCommand(comment)).toBeNull();
});
