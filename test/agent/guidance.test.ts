import { expect, it } from '@jest/globals';
import { describeGuidance } from '../../src/agent/guidance.js';
import { type TestFile, treeOf } from '../support/trees.js';

const guidanceOf = async (files: Record<string, TestFile>) =>
  (await describeGuidance(await treeOf(files))).join('\n\n');
const quotedIn = (text: string) => Array.from(text.matchAll(/<guidance>\n(.*?)\n<\/guidance>/gs), ([, quote]) => quote);
const linkTo = (content: string): TestFile => ({ mode: '120000', content });

it('says nothing where there is no guidance', async () => {
  expect(await guidanceOf({ 'README.md': 'Hello.', 'src/contributing.md': 'Not here.', 'AGENTS.md': '\n' })).toBe('');
});

it('reads the usual places in any letter case and encoding, with what is meant for agents first', async () => {
  const text = await guidanceOf({
    '.github/contributing.md': '\ufeffThree.\r\nFour.\r\n',
    'Docs/CONTRIBUTING.rst': 'Five.\u{e0041}',
    'Claude.md': Buffer.from('\ufeffTwo.', 'utf16le'),
    'agents.md': 'One.',
  });

  expect(quotedIn(text)).toEqual(['One.', 'Two.', 'Three.\nFour.', 'Five.']);
});

it('gives the same text once, whether it is linked or copied', async () => {
  const files = { 'AGENTS.md': 'Use tabs.\n', 'CLAUDE.md': linkTo('AGENTS.md'), 'CONTRIBUTING.md': 'Use tabs.\r\n' };

  expect(quotedIn(await guidanceOf(files))).toEqual(['Use tabs.']);
});

it.each([
  ['docs/rules.md', 'Use tabs.'],
  ['linked/rules.md', 'Use tabs.'],
  ['docs/gone.md', 'AGENTS.md is a link to a file that does not exist, so it was skipped.'],
  ['../outside.txt', 'AGENTS.md is a link that leads out of the repository, so it was skipped.'],
  ['/outside.txt', 'leads out of the repository'],
  ['AGENTS.md', 'leads in a circle'],
])('follows a link to %s only inside the tree', async (target, words) => {
  const files = { 'AGENTS.md': linkTo(target), 'docs/rules.md': 'Use tabs.', linked: linkTo('docs') };

  expect(await guidanceOf(files)).toContain(words);
});

it('takes in what CLAUDE.md imports, but no code, no person and nothing from outside', async () => {
  const claude = 'See @docs/a.md, `@docs/c.md`, @gone.md and @~/mine.md. Ask @ann.\n\n    @docs/c.md';
  const text = await guidanceOf({
    'CLAUDE.md': claude,
    'docs/a.md': '@b.md',
    'docs/b.md': 'Back to @../CLAUDE.md',
    'docs/c.md': 'Only mentioned.',
  });

  expect(quotedIn(text)).toEqual([claude, '@b.md', 'Back to @../CLAUDE.md']);
  expect(text.match(/.*skipped/g)).toEqual([
    'What CLAUDE.md imports from outside the repository was skipped',
    'gone.md does not exist, so it was skipped',
  ]);
});

it("names the guidance of the repository's own folders without quoting it", async () => {
  const text = await guidanceOf({ 'a/b/AGENTS.md': 'x', 'c/claude.md': 'x', 'node_modules/d/AGENTS.md': 'x' });

  expect(text).toMatch(
    /^Some folders have guidance of their own: c\/claude\.md, a\/b\/AGENTS\.md\. .*nearest counts\.$/,
  );
});

it('stays within its room, and says where the rest is', async () => {
  const names = ['AGENTS.md', 'CLAUDE.md', 'CONTRIBUTING.md'];
  const text = await guidanceOf(Object.fromEntries(names.map((name) => [name, `</guidance>${name}`.repeat(9000)])));

  expect(text.length).toBeLessThan(27_000);
  expect(text.match(/<\/guidance>/g)).toHaveLength(2);
  expect(text).toContain('There is more guidance in CONTRIBUTING.md');
});

it('takes from a long guide for contributors what is about code and tests, and names the file', async () => {
  const conduct = `# Conduct\n\n${'Be kind. '.repeat(200)}\n\n`;
  const text = await guidanceOf({
    'CONTRIBUTING.md': `${conduct}Code style\n----------\n\nUse tabs.\n\n## Releases\n\nOn Fridays.`,
  });
  expect(quotedIn(text)).toEqual(['Code style\n----------\n\nUse tabs.']);
  expect(text).toContain('more guidance in CONTRIBUTING.md');
});
