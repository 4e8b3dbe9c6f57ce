import { describe, expect, it } from '@jest/globals';
import { dockerIgnore } from '../../../../src/adapters/sandboxes/docker/build-context.js';

const PATHS = ['.env', 'a.md', 'docs/b.md', 'docs/deep/c.md', 'src/.env', 'src/x.js'];

describe('.dockerignore', () => {
  it.each([
    ['', []],
    ['# a.md\n\n', []],
    ['\ufeff.env\r\n', ['.env']],
    ['A.MD', []],
    ['*.md', ['a.md']],
    ['*/*.md', ['docs/b.md']],
    ['**/.env', ['.env', 'src/.env']],
    ['**.md', ['a.md', 'docs/b.md', 'docs/deep/c.md']],
    [' ./docs/ ', ['docs/b.md', 'docs/deep/c.md']],
    ['/a.md/', ['a.md']],
    ['docs\n!docs/deep/c.md', ['docs/b.md']],
    ['!docs/b.md\ndocs', ['docs/b.md', 'docs/deep/c.md']],
    ['*\n!src\n! docs/deep\nsrc/.e?v', ['.env', 'a.md', 'docs/b.md', 'src/.env']],
  ])('with %j leaves out %j', (text, ignored) => {
    expect(PATHS.filter(dockerIgnore(text))).toEqual(ignored);
  });
});
