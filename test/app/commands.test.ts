import { expect, it } from '@jest/globals';
import { findRetryCommand } from '../../src/app/commands.js';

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
  expect(findRetryCommand(comment)).toEqual({ hint });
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
  '',
])('finds no command in %j', (comment) => {
  expect(findRetryCommand(comment)).toBeNull();
});
