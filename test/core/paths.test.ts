import { expect, it } from '@jest/globals';
import { isTreePath, isWithin, linkDestination, parentFolders } from '../../src/core/paths.js';

it.each(['a', 'a b/é.js', '.github/x', '.gitignore', '..a', 'a/b:c', '-rf'])(
  'takes %j as a path in the tree',
  (path) => {
    expect(isTreePath(path)).toBe(true);
  },
);

it.each([
  ...['', '.', '/a', 'a/', 'a//b', '../a', 'a/../b', 'a\\..\\b', 'C:/a', 'a\0'],
  ...['.git', 'a/.GIT/config', '.git. /config', 'GIT~1/config', '.git::$INDEX_ALLOCATION/config', '.g\u200cit/config'],
])('refuses %j as a path in the tree', (path) => {
  expect(isTreePath(path)).toBe(false);
});

it.each([
  ['AGENTS.md', 'docs/rules.md', 'docs/rules.md'],
  ['a/link', '../b/', 'b'],
  ['a/link', '..', '.'],
  ['link', '../outside.txt', null],
  ['link', '/outside.txt', null],
  ['link', '.git/config', null],
])('follows the link %s to %s', (path, target, destination) => {
  expect(linkDestination(path, target)).toBe(destination);
});

it('compares folders by whole names', () => {
  expect(['lib', 'lib/a', 'library'].filter((path) => isWithin(path, 'lib'))).toEqual(['lib', 'lib/a']);
  expect(parentFolders('a/b/c')).toEqual(['a', 'a/b']);
});
