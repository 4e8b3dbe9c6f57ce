import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { printable } from '../../src/core/text.js';
import { bullets, code, defuse, defuseClosings, fence, folded, prose } from '../../src/report/markdown.js';
import { liveParts, markup, render } from './rendered.js';

const SEEDED = { seed: 2, numRuns: 1000 };
const PARAGRAPH = ['paragraph_open', 'paragraph_close'];

describe('prose', () => {
  it('brings no markup, link, mention or reference to life, wherever it is cut', () => {
    const property = fc.property(markup, markup, fc.integer({ min: 2, max: 200 }), (first, second, length) => {
      const { elements, words } = render(`${prose(first, length)} and ${prose(second)}`.trim());
      expect(elements).toEqual(PARAGRAPH);
      expect(liveParts(words)).toEqual([]);
    });
    fc.assert(property, SEEDED);
  });

  it('starts no block of its own in a list', () => {
    const plain = render(bullets('a', 'b')).elements;
    const property = fc.property(markup, (text) => {
      fc.pre(prose(text) !== '');
      expect(render(bullets(prose(text), 'b')).elements).toEqual(plain);
    });
    fc.assert(property, SEEDED);
  });

  it('keeps words and inline code as they were written, and shows an address as code', () => {
    const text = prose('`a_b(*c)` in snake_case, 2 * 3 < 7 & [x]; see https://x.example/a_b.');

    expect(render(text)).toMatchObject({
      spans: ['a_b(*c)', 'https://x.example/a_b'],
      words: ' in snake_case, 2 * 3 < 7 & [x]; see \n.',
    });
  });
});

it('keeps any text inside its code span, next to any other', () => {
  const property = fc.property(markup, markup, (first, second) => {
    expect(render(`${code(first)}, ${code(second)}`)).toMatchObject({ elements: PARAGRAPH, words: ', ' });
  });
  fc.assert(property, SEEDED);
});

it('defuses every mention and reference in plain text, by adding only what cannot be seen', () => {
  const property = fc.property(markup, (text) => {
    expect(liveParts(defuse(text)).filter((part) => !/:\/\/|^www/i.test(part))).toEqual([]);
    expect(defuse(text).replaceAll('\u200b', '')).toBe(printable(text));
  });
  fc.assert(property, SEEDED);
});

const REFERENCES = [
  '#3',
  'GH-3',
  'gh-3',
  'acme/widgets#3',
  'https://github.com/acme/widgets/issues/3',
  'https://git.acme.example/acme/widgets/pull/3#issuecomment-1',
  'acme/widgets/discussions/3',
];

it.each(REFERENCES)('breaks the reference %s in plain text, and in code only after a closing word', (reference) => {
  expect(defuse(`_${reference}_`)).toContain('\u200b3');
  expect(defuseClosings(`// Resolves: ${reference}`)).toContain('\u200b3');
  expect(defuseClosings(`// See ${reference}`)).toBe(`// See ${reference}`);
});

describe('a fence', () => {
  it('holds any text intact', () => {
    const property = fc.property(markup, (text) => {
      const shown = `${printable(text).replace(/\n$/, '')}\n`;
      expect(render(fence(text, 'text', 10_000))).toMatchObject({ elements: ['fence'], fences: [shown] });
    });
    fc.assert(property, { ...SEEDED, examples: [['````\n</details>']] });
  });

  it('is closed, and lets nothing close the fold around it, wherever it is cut', () => {
    const property = fc.property(markup, fc.nat(60), (text, length) => {
      const source = `${folded('Log', fence(text, 'text', length))}\n\nAfter`;
      expect(render(source)).toMatchObject({ html: '<details>\n<summary>Log</summary>\n</details>\n', words: 'After' });
      expect(source.isWellFormed()).toBe(true);
    });
    fc.assert(property, SEEDED);
  });
});
