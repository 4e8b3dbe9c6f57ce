import { expect, it } from '@jest/globals';
import { describeIssue, prompt } from '../../src/agent/prompts.js';
import { needsTriage } from '../../src/agent/triage.js';
import { type TaskParts, taskOf } from '../support/engine.js';

it.each(['</issue>', '</ISSUE>', '</issue >'])('does not let %s in an issue close its tag', (tag) => {
  expect(describeIssue(taskOf({ body: `a ${tag} b` })).match(/<\/issue/gi)).toHaveLength(1);
});

it('shortens a huge issue with a visible mark, and keeps something of every comment', () => {
  const comments = Array.from({ length: 130 }, (_, index) => ({
    author: 'ann',
    body: `#${index}# ${'🧪'.repeat(999)}`,
  }));
  const text = describeIssue(taskOf({ body: 'x'.repeat(65_000), comments, hint: 'Look at a.js.' }));
  expect(text.length).toBeLessThan(80_000);
  expect(text.match(/#\d+#/g)).toHaveLength(130);
  expect(text).toMatch(/x\n\[\.\.\. \d+ characters cut.*Look at a\.js\./s);
});

it('says how many screenshots there are, and which could not be had', () => {
  const task = taskOf({ body: 'See below.' });
  const images = [{ mediaType: 'image/png' as const, base64: 'AAAA' }];
  const issue = { ...task.issue, images, missingImages: ['The second is too large.'] };

  expect(describeIssue({ ...task, issue })).toMatch(/1 screenshot\..*The second is too large\./s);
  expect(describeIssue(task)).not.toContain('screenshot');
});

it('fills a template without reading what it fills in', () => {
  expect(prompt('fix', { failure: '$& {{attempt}}', attempt: 1, attempts: 3 })).toContain('$& {{attempt}}');
});

it.each<[TaskParts, boolean]>([
  [{ body: 'It is broken.' }, true],
  [{ title: 'Typo in the README', body: 'See `teh`.' }, true],
  [{ body: 'sum(min(a), 1) is wrong' }, false],
  [{ body: '', comments: [{ author: 'ann', body: 'I get a TypeError.' }] }, false],
  [{ body: 'Passing --size fails.' }, false],
  [{ body: 'It says 3, and I expected 4.' }, false],
  [{ body: 'It is broken.', hint: 'Look at a.js.' }, false],
  [{ body: 'It is broken.', givenCheck: 'make' }, false],
])('whether %j needs sorting first: %s', (parts, expected) => {
  expect(needsTriage(taskOf(parts))).toBe(expected);
});
