import { expect, it } from '@jest/globals';
import { parseMigrationWords } from '../../../src/runtime/jobs/migration-words.js';

const parse = (words: string, title = 'It broke') => parseMigrationWords(words, { title, body: '' }, []);

it.each([
  ['stripe 2025-03-31.basil, please', undefined, 'stripe', '2025-03-31.basil'],
  ['@acme/sdk@5.0.0', undefined, '@acme/sdk', '5.0.0'],
  ['--vendor express --to=5', undefined, 'express', '5'],
  ['', 'Bump commander from 6.2.1 to 7.0.0', 'commander', '7.0.0'],
  ['', 'Update webhooks to 2025-03-31.basil for Stripe', 'stripe', '2025-03-31.basil'],
])('reads %j under the title %j', (words, title, vendor, to) => {
  expect(parse(words, title)).toMatchObject({ vendor, to });
});

it.each([
  ['', 'not clear which vendor'],
  ['stripe', 'not clear which version'],
  ['stripe 2 --force', 'no option `--force`'],
])('refuses %j', (words, message) => {
  expect(() => parse(words)).toThrow(message);
});
