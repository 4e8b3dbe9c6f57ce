import { readFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from '@jest/globals';
import { unzipSync } from 'fflate';
import { ACME, changePage, migrates } from '../support/acme.js';
import { startDocsSite } from '../support/docs.js';
import { folderOf } from '../support/trees.js';
import { modelPlaying, patchpilotJson } from './command-line.js';

const TO_ACME = ['migrate', '--vendor', 'acme', '--to', '2025-06-01'];
const CASES = ['--cases', 'cases.json'];
const shared = folderOf({ ...ACME, 'orders.js': 'exports.cents = async ({ amount }) => ({ cents: amount });\n' });

it.each([
  [['migrate', '--vendor', 'acme'], 'needs --to'],
  [['migrate', '--example', 'basil'], 'no example named'],
  [['migrate', '--vendor', 'acme', '--to', '^5'], 'is no version'],
  [[...TO_ACME, ...CASES], 'no adapter'],
  [[...TO_ACME, ...CASES, '--adapter', 'order.js:cents'], 'Did you mean orders.js?'],
  [[...TO_ACME, '--adapter', 'orders.js:cents', '--cases', 'adapter.sh'], 'is not JSON'],
  [[...TO_ACME, '--audit-only'], 'there is none'],
])('refuses %j before a run', async (args, words) => {
  const { status, stderr } = await patchpilotJson(await shared, args);
  expect([status, stderr]).toEqual([2, expect.stringContaining(words)]);
});

it.each([
  ['orders.js:cents', 'no_change'],
  ['orders.js:euros', 'setup_failed'],
])('calls the JavaScript adapter %s, and ends with %s', async (adapter, outcome) => {
  const { json } = await patchpilotJson(await shared, [...TO_ACME, ...CASES, '--adapter', adapter]);
  expect(json.outcome).toBe(outcome);
});

it("calls a TypeScript adapter with the project's own tools", async () => {
  const folder = await folderOf({
    ...ACME,
    '.gitignore': 'node_modules\n',
    'orders.ts':
      "import { wrap } from './wrap';\nexport const cents = (order: { amount: number }) => wrap(order.amount);\n",
    'wrap.ts': 'export const wrap = (cents: number) => ({ cents });\n',
  });
  await symlink(fileURLToPath(new URL('../../node_modules', import.meta.url)), join(folder, 'node_modules'));
  const { json } = await patchpilotJson(folder, [...TO_ACME, ...CASES, '--adapter', 'orders.ts:cents']);
  expect(json.migration.cases.before).toEqual(
    ['small', 'large'].map((name) => ({ name, kind: 'protected', passed: true })),
  );
});

it('resumes past its own export in the folder, and writes that again with the fix', async () => {
  const [folder, site] = await Promise.all([folderOf(ACME), startDocsSite()]);
  const page = site.page('/changes', changePage());
  site.finds(page);
  const env = { ...site.env, ...(await modelPlaying({ status: 401 }, migrates(page))).env };
  const exported = async () => Object.keys(unzipSync(await readFile(join(folder, 'all.zip'))));

  const args = [...TO_ACME, ...CASES, '--adapter-command', 'sh adapter.sh', '--export', 'all.zip'];
  expect((await patchpilotJson(folder, args, { env })).json.outcome).toBe('error');
  expect(await exported()).not.toContain('patch.diff');

  const { json } = await patchpilotJson(folder, ['resume'], { env });
  expect(json).toMatchObject({ outcome: 'verified', export: join(folder, 'all.zip') });
  expect(await exported()).toContain('patch.diff');
});
