import { htmlPage } from './docs.js';

/** A shell adapter for the vendor `acme`, whose version 2025-06-01 renamed `total` to `amount`. */
export const readsField = (name: string) => `sed -n 's/.*"${name}":\\([0-9]*\\).*/{"cents":\\1}/p'\n`;
export const CASES = [
  { name: 'small', input: { amount: 5 }, expected: { cents: 5 } },
  { name: 'large', input: { amount: 700 }, expected: { cents: 700 } },
];
export const ACME = { 'adapter.sh': readsField('total'), 'cases.json': JSON.stringify(CASES) };
export const VERSION = '2025-06-01';
export const QUOTE = 'The field total of an order is now called amount.';
export const changePage = (more = '') =>
  htmlPage(`Acme API version ${VERSION}`, `<h1>Version ${VERSION}</h1><p>${QUOTE}</p>${more}`);

/** The calls of one attempt. */
export const migrates = (source: string, quote = QUOTE, content = readsField('amount')) => ({
  calls: [
    { name: 'write_file', arguments: { path: 'adapter.sh', content } },
    {
      name: 'submit_fix',
      arguments: {
        cause: 'The field was renamed.',
        title: 'Read amount',
        change: 'Reads it.',
        citations: [{ source, quote }],
      },
    },
  ],
});
