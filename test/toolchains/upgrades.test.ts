import { expect, it } from '@jest/globals';
import { npmUpgrader, pipUpgrader } from '../../src/toolchains/upgrades.js';

it.each([
  ['^1.2.3', '2', '^2.0.0'],
  ['^1.2.3', '2.1', '~2.1.0'],
  ['^1.2.3', '2.1.0', '2.1.0'],
  ['workspace:*', '2', 'workspace:*'],
])('moves the npm range %s to %s as %s, and nothing else', (range, version, expected) => {
  const manifest = (asked: string) =>
    `{\r\n"scripts": {"a.b": "1"},\r\n"dependencies": {"a.b": "${asked}", "axb": "1"}}`;
  expect(npmUpgrader.bump(manifest(range), 'a.b', version)).toBe(manifest(expected));
});

it.each([
  ['My_Lib[x]==1.0 ; python_version>"3"', 'My_Lib[x]==2.1 ; python_version>"3"'],
  ['dependencies = ["my-lib>=1,<2", "not-my-lib==1"]', 'dependencies = ["my-lib==2.1", "not-my-lib==1"]'],
  ['my-lib = "^1.4"', 'my-lib = "==2.1"'],
])('moves the Python requirement %s', (text, expected) => {
  expect(pipUpgrader.bump(text, 'my-lib', '2.1')).toBe(expected);
});
