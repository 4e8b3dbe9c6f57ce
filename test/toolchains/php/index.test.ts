import { expect, it } from '@jest/globals';
import { php } from '../../../src/toolchains/php/index.js';
import { testSteps } from '../../../src/toolchains/php/test-script.js';
import { projectWith } from '../node/project.js';

const projectOf = (manifest: unknown, files = {}) =>
  projectWith({ 'composer.json': JSON.stringify(manifest), ...files });

it.each([
  [{ require: { php: '^7.4 || ^8.0' } }, '8.3'],
  [{ require: { php: '>=8.4' } }, '8.4'],
  [{ require: { php: '~7.2' } }, '7.4'],
  [{ require: { php: '~8.1.0|~8.2.0' } }, '8.2'],
  [{ require: { php: '>=7.4' }, config: { platform: { php: '8.1.2' } } }, '8.1'],
  [{ require: 1, config: [] }, '8.3'],
])('takes %j for php:%s-cli', async (manifest, version) => {
  expect(await php.image(projectOf(manifest))).toBe(`php:${version}-cli`);
});

it.each<[Record<string, unknown>, string[]]>([
  [{ test: 'vendor/bin/phpcs && vendor/bin/phpunit --testdox' }, ['vendor/bin/phpunit --testdox']],
  [
    { test: ['@lint', '@unit --debug'], lint: '@php -d memory_limit=1G vendor/bin/phpstan', unit: 'phpunit' },
    ['phpunit --debug'],
  ],
  [
    { test: ['Composer\\Config::disableProcessTimeout', '@putenv A=b c', '@php artisan test'] },
    [`export 'A=b c'`, 'php artisan test'],
  ],
  [{ test: ['@composer validate', 'composer run unit'], unit: 'phpunit' }, ['phpunit']],
  [{ test: ['@putenv A=b', 'phpcs'] }, []],
  [{ test: '@test' }, []],
])('runs the script %j as %j', (scripts, steps) => {
  expect(testSteps(scripts)).toEqual(steps);
});

it('supplies the PHPUnit that the settings were written for, unless one is declared', async () => {
  const settings = { 'phpunit.xml': '<phpunit xsi:noNamespaceSchemaLocation="/11.5/phpunit.xsd"/>' };
  const commandsFor = async (manifest: object) => (await php.install(projectOf(manifest, settings))).commands.join();
  expect(await commandsFor({})).toContain('phpunit/phpunit:^11');
  expect(await commandsFor({ 'require-dev': { 'phpunit/phpunit': '^10' } })).not.toContain('global require');
});

it('installs nothing for a project that needs only PHP', async () => {
  expect((await php.install(projectOf({ require: { php: '>=8', 'ext-json': '*' } }))).commands).toEqual([]);
});
