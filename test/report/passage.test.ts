import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { passage } from '../../src/report/passage.js';
import { liveParts, markup, render } from './rendered.js';

it('keeps paragraphs, lists and code', () => {
  const text = 'Two reasons:\n\n1. It is *short*.\n2. See `a_b`.\n\n```js\nif (a) {\n  b();\n}\n```\n\n* one';

  expect(passage(text)).toBe(
    'Two reasons:\n\n1. It is \\*short\\*.\n\n2. See `a_b`.\n\n```js\nif (a) {\n  b();\n}\n```\n\n- one',
  );
});

it('brings no link, mention or reference to life', () => {
  const property = fc.property(markup, (text) => {
    const { elements, words } = render(passage(text));
    expect(elements.filter((name) => /html|link|image|heading|table/.test(name))).toEqual([]);
    expect(liveParts(words)).toEqual([]);
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});
