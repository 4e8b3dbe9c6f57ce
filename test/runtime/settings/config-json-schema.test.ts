import { readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { Ajv } from 'ajv';
import { execa } from 'execa';
import { parse } from 'yaml';
import { configJsonSchema } from '../../../scripts/config-json-schema.js';
import { configSchema } from '../../../src/runtime/settings/config-schema.js';
import { readConfig } from '../../../src/runtime/settings/repository-config.js';
import { treeOf } from '../../support/trees.js';

const published = JSON.parse(readFileSync(new URL('../../../schema/patchpilot.schema.json', import.meta.url), 'utf8'));
const editorAccepts = new Ajv({ allowUnionTypes: true }).compile(published);
const services = (amount: number) =>
  `services:\n${Array.from({ length: amount }, (_, n) => `  s${n}: {image: a}\n`).join('')}`;

it('is in step with the parser (if not: npm run schema)', () => {
  expect(published).toEqual(configJsonSchema());
});

it('describes every key', () => {
  for (const key of Object.values(published.properties)) expect(key).toHaveProperty('description');
});

const GOOD = [
  '# Nothing yet.',
  'image:\ntest:\nenv:\nservices:\nbase:',
  'image: node:22\ndockerfile: ./ci/Dockerfile\nbuild: g++\nlint: make lint',
  'setup: [npm ci, true]\nprotected: docs/\ntest: true',
  'env: { PORT: 8080, VERSION: 1.10, DEBUG: false, EMPTY: , HOMEPAGE: a }',
  'services: { db: { image: postgres, env: { PATH: /bin }, ready: pg_isready } }',
  services(8),
  'attempts: 2\nbase: 1.10',
  'attempts: "2"\nbase: release/2.x',
];
const BAD = [
  '- test',
  'imgae: node',
  'image: two words',
  'test: " "',
  'test: [make]',
  'setup: [[a]]',
  'build: ninja',
  'build: true',
  'dockerfile: ../Dockerfile',
  'env: { PATH: /bin }',
  'env: { PATCHPILOT_MODEL: a }',
  'env: { A: [b] }',
  'services: { db: { ready: a } }',
  'services: { db: { image: a, ports: 1 } }',
  'services: { "a b": { image: a } }',
  services(9),
  'attempts: 0',
  'attempts: 1.5',
  'attempts: true',
  'attempts: many',
  'base: a..b',
];

it.each([...GOOD, ...BAD])('agrees with the parser on %j', async (file) => {
  const tree = await treeOf({ '.github/patchpilot.yml': file });
  const parserAccepts = await readConfig(tree).then(Boolean, () => false);

  expect([editorAccepts(parse(file)), parserAccepts]).toEqual([GOOD.includes(file), GOOD.includes(file)]);
});

it.each([
  ...['next', 'a/b.c', 'größe/🐛', 'a#b$(c)"', 'a@b', 'a./b', 'a.locked', 'a/-b', 'a]'],
  ...['HEAD', '-a', '.a', 'a/.b', 'a.', 'a/', '/a', 'a//b', 'a.lock', 'a.lock/b', 'a@{b', 'a b', 'a~', 'a[', 'a\\b'],
])('agrees with git on the branch name %j', async (base) => {
  const { exitCode } = await execa('git', ['check-ref-format', '--branch', base], { reject: false });

  expect([editorAccepts({ base }), configSchema.safeParse({ base }).success]).toEqual([exitCode === 0, exitCode === 0]);
});
