import { expect, it } from '@jest/globals';
import { findCommand } from '../../src/core/commands.js';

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

it.each([
  ['Thanks.\n/PatchPilot Verify', 'verify', null],
  ['/patchpilot: revise why a loop?', 'revise', 'why a loop?'],
  ['/patchpilot reproduce', 'reproduce', null],
  ['/patchpilot stop!', 'stop', null],
  ['/patchpilot help me', 'help', null],
  ['/patchpilot', 'help', null],
  ['/patchpilot retry-later now', 'help', 'retry-later'],
  ['/patchpilot constructor', 'help', 'constructor'],
  ['/patchpilot retyr\n/patchpilot retry', 'retry', null],
])('reads %j as %s, with the words %j', (comment, name, words) => {
  expect(findCommand(comment)).toEqual({ name, words });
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
  '/patchpilots retry',
  '/patchpilot/issue-7 is the branch',
  '> /patchpilot verify',
  '',
])('finds no command in %j', (comment) => {
  expect(findCommand(comment)).toBeNull();
});
