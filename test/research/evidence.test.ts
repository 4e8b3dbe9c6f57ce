import { describe, expect, it } from '@jest/globals';
import { toSource } from '../../src/core/research.js';
import { applicablePart } from '../../src/research/applicable.js';
import { releaseNotes } from '../../src/research/changelog.js';
import { checkCitations } from '../../src/research/citations.js';
import { linksIn } from '../../src/research/links.js';
import { packageNotes } from '../../src/research/package-notes.js';
import { presentSources } from '../../src/research/present.js';
import { officialAddress, officialSites } from '../../src/research/sites.js';

const BASIL = '2025-03-31.basil';
const sourceOf = (address: string, text: string) => toSource({ address, title: '', text, origin: 'bundled' });

describe('official sites', () => {
  const sites = officialSites('Stripe', [
    { vendor: 'stripe', site: 'https://*.stripe.test/' },
    { vendor: 'other', site: 'https://other.test/' },
  ]);

  it.each([
    ['https://DOCS.stripe.com.:443/a#b', 'https://docs.stripe.com/a'],
    ['http://docs.stripe.com/a', 'https://docs.stripe.com/a'],
    ['https://stripe.com/docs', 'https://stripe.com/docs'],
    ['https://a.b.stripe.test/', 'https://a.b.stripe.test/'],
  ])('take %s', (lead, address) => expect(officialAddress(lead, sites)?.href).toBe(address));

  it.each([
    'https://docs.stripe.com.evil.test/',
    'https://docs-stripe.com/',
    'https://notstripe.test/',
    'https://docs.stripe.com@evil.test/',
    'https://evil.test\\@docs.stripe.com/',
    'https://user@docs.stripe.com/',
    'https://docs.stripe.com:8443/',
    'https://docs.str\u0456pe.com/',
    'https://stripe.com/docs-by-users',
    'https://stripe.com/docs/../pay',
    'https://stripe.com/docs/..%2Fpay',
    'ftp://docs.stripe.com/',
    'https://other.test/',
    'no address',
  ])('leave out %s', (lead) => expect(officialAddress(lead, sites)).toBeNull());
});

describe('a page', () => {
  it.each<[version: string, path: string, title: string, text: string, applies: boolean]>([
    ['2.1', '/', '', 'Gone in 2.1.', true],
    ['2.1', '/', '', 'Gone in v2.1.0', true],
    ['2.1', '/', '', 'Gone in 2.10, 2.1.1, 12.1, 1.2.1 and 2.1-beta', false],
    ['2.1', '/?version=2.1', '', 'Gone.', false],
    ['2.1', '/2.1/notes', '', 'Gone.', true],
    ['2.1', '/2.1/notes', 'Acme 1.0', 'Gone.', false],
    ['2.1', '/v1/notes', '', 'The newest is 2.1.', false],
    ['2.1', '/', 'Upgrading from 1.0', 'Gone in 2.1.', true],
    ['2.1', '/', 'Upgrading from 2.1 to 3.0', 'Gone.', false],
    ['2.1', '/', 'OAuth 2.0 scopes', 'Gone in 2.1.', true],
    ['5', '/', 'Acme 5', 'Gone.', true],
    ['5', '/', '', 'There are 5 changes.', false],
    [BASIL, '/', 'Posted 2025-04-01', `Gone in ${BASIL}.`, true],
    [BASIL, '/changelog/basil/2025-03-31/invoices', '', 'Gone.', true],
    [BASIL, '/changelog/acacia/2025-02-24/invoices', '', `The newest is ${BASIL}.`, false],
    [BASIL, '/', '', 'Gone in 2025-03-31.preview and 2025-04-30.basil.', false],
    [BASIL, '/api?api-version=2024-06-20', '', `The newest is ${BASIL}.`, false],
    [BASIL, `/api?api-version=${BASIL}`, '', `Gone in ${BASIL}.`, true],
    ['2025-03-31', '/', '', `Gone in ${BASIL}.`, true],
    ['2025-01', '/', '', 'Posted on 2025-01-15.', false],
    ['2025-01', '/api/2024-10/orders', '', 'The newest is 2025-01.', false],
    ['2022-11-28', '/changelog/2023-01-05-notes', 'Posted 2023-01-05', 'Gone in 2022-11-28.', true],
    ['basil', '/', '', 'Gone in Basil.', true],
    ['basil', '/', '', 'A basilisk.', false],
  ])('on %s, at %s, titled "%s", saying "%s", applies: %s', (version, path, title, text, applies) => {
    const page = { url: `https://acme.test${path}`, title, text };
    expect('text' in applicablePart(page, { vendor: 'acme', version })).toBe(applies);
  });
});

describe('release notes', () => {
  const VERSIONS = ['2.10.0', '2.1.0', '2.0.0', '2.0.0-rc.1', '1.9.0', '1.8.0'];
  const changelog = (heading: string, versions = VERSIONS) =>
    versions.map((version) => `${heading.replace('%', version)}\n\n- Drop Python 3.8 <${version}>\n`).join('\n');
  const taken = (text: string, version: string, fromVersion?: string) =>
    releaseNotes(text, { vendor: '@acme/sdk', version, fromVersion })?.match(/(?<=<)\d[^>]+/g);

  it.each([
    '## [%](https://acme.test/compare/v1.0.0...v9.0.0) (2024-01-02)',
    '# v%',
    '## **%**',
    '## @acme/sdk@%',
    '## 2024-01-02, Version %',
    '### <a name="x"></a>%',
    '% / 2024-01-02\n==========',
    'Version %\n-------------',
    '`v% <https://acme.test>`__\n~~~~~~~~',
    '=== % / 2024-01-02',
    'Version % released 2024-01-02',
    '- %:',
    '% (January 2, 2024)',
  ])('are cut at headings like %j', (heading) => {
    expect(taken(changelog(heading), '2.1', '1.8.0')).toEqual(['2.1.0', '2.0.0', '2.0.0-rc.1', '1.9.0']);
  });

  it('cover the major series when the old version is unknown, in either order', () => {
    expect(taken(changelog('## %', VERSIONS.toReversed()), '2.1.0')).toEqual(['2.0.0-rc.1', '2.0.0', '2.1.0']);
  });

  it('are not found in a changelog that lacks the version, or has it only in code', () => {
    expect(taken(`${changelog('## %')}\n\`\`\`\n# 3.0.0\n<3.0.0>\n\`\`\``, '3.0.0', '1.8.0')).toBeUndefined();
  });
});

it.each([
  ['acme-2.0.dist-info/METADATA', '2.0.0', 'Hi.\n## Release Information\nGone.', null],
  ['acme/UPGRADE-2.0.md', '2.0.0', 'Gone.', 'Gone.'],
  ['acme/UPGRADE-1.0.md', '2.0.0', 'Gone.', null],
  ['acme/CHANGELOG.md', BASIL, `## 18.0.0\nPins ${BASIL}.\n## 17.0.0\nOld.`, `## 18.0.0\nPins ${BASIL}.`],
])('reads %s for what it says of %s', (path, version, text, notes) => {
  expect(packageNotes({ path, text }, { vendor: 'acme', version })).toBe(notes);
});

describe('citations', () => {
  const FACT = 'The field `total` is removed\n  in favour of amounts.';
  const sources = [sourceOf('a', `Notes. ${FACT} ${'word '.repeat(500)}`), sourceOf('b', 'Nothing.')];

  it('may differ in white space', () => {
    expect(checkCitations([{ source: 'a', quote: ` ${FACT.replace(/\s+/g, '\u00a0')}\n` }], sources)).toEqual([]);
  });

  it.each([
    ['a', FACT.replace('removed', 'renamed'), 'does not stand in a'],
    ['a', FACT.toLowerCase(), 'does not stand in a'],
    ['b', FACT, 'but in a'],
    ['c', FACT, 'not among the sources'],
    ['a', 'is removed', 'too short'],
    ['a', '', 'too short'],
    ['a', 'word '.repeat(450), 'too long'],
  ])('fail, even beside a true one (%#)', (source, quote, problem) => {
    const citations = [
      { source: 'a', quote: FACT },
      { source, quote },
    ];
    expect(checkCitations(citations, sources)).toEqual([expect.stringContaining(problem)]);
  });

  it('are required', () => expect(checkCitations([], sources)).toHaveLength(1));
});

it('shows the model the relevant passage of a long source, within bounds, and labels what is bundled', () => {
  const filler = 'Coupons have a new colour in the dashboard.\n\n'.repeat(2000);
  const sources = [sourceOf('a', `${filler}Invoices lose their payment intent.\n\n${filler}`), sourceOf('b', 'Short.')];
  const shown = presentSources(sources, "KeyError: 'payment_intent'");
  expect(shown).toMatch(/\[\.\.\.\].*Invoices lose their payment intent.*bundled.*Short\./s);
  expect(shown.length).toBeLessThan(25_000);
});

it('finds the links in an issue', () => {
  const text = 'See [this](https://a.test/x_(y)), <https://b.test/z> and https://c.test/2.1. Or https://b.test/z';
  expect(linksIn(text)).toEqual(['https://a.test/x_(y)', 'https://b.test/z', 'https://c.test/2.1']);
});
