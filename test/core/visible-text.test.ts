import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { visibleText, withoutHiddenText } from '../../src/core/visible-text.js';
import { markup } from '../report/rendered.js';

const SEEDED = { seed: 5, numRuns: 500 };
const asTags = (text: string) => [...text].map((c) => String.fromCodePoint(0xe0000 + c.charCodeAt(0))).join('');

/** Each hides `secret`, and leaves nothing open. */
const HIDING: [string, string][] = [
  ['a <!-- secret --> b', 'a  b'],
  ['a <!-- secret\nsecret ---> b', 'a  b'],
  ['<!--\nsecret\n\n```\nsecret\n```\n-->a', 'a'],
  ['<div>\n<!--\n\n```\nsecret\n```\n\n<!-- -->a', '<div>\n\n\na'],
  ['> - a <!--\n>   secret --> b\n>   c', '> - a  b\n>   c'],
  ['## a <!-- secret -->\r\nb', '## a\r\nb'],
  ['a <?secret?> <!SECRET secret> <![CDATA[ > secret ]]>b', 'a   b'],
  ['[//]: # (secret)\na', 'a'],
  ['- [secret]: <> "secret\n  secret"\n- a', '- a'],
  ['[x]: javascript:secret\na', 'a'],
  ['![secret](https://x.example/a.png "secret")', '![](https://x.example/a.png)'],
  ['![secret][secret]\n\n[secret]: https://x.example/a.png "secret"', '![](https://x.example/a.png)\n\n'],
  ["[a](https://x.example 'secret') [](https://x.example/secret)", '[a](https://x.example)'],
  ['[a](<secret words>) ![](data:text/plain,secret)', '[a]() ![]()'],
  ['<img width=3 alt="secret > secret" src="https://x.example/a.png">', '<img src="https://x.example/a.png">'],
  ["a <A title='secret' HREF=https://x.example>b</a>", 'a <a href="https://x.example">b</a>'],
  ['a <secret secret="secret">b</secret>', 'a b'],
  ['<div hidden><div>secret</div>\n\nsecret\n\n</div>a', '\n\na'],
  ['a <span style="display: none">secret</span><svg><desc>secret</desc></svg>b', 'a b'],
  ['| a | b |\n|---|---|\n| `x\\|y` | 2 | secret |', '| a | b |\n|---|---|\n| `x\\|y` | 2 |'],
  ['| a |\n|---|\n| `x | secret` |', '| a |\n|---|\n| `x |'],
  ['```js secret\na\n```', '```js\na\n```'],
  ['~~~ {secret}\na\n~~~', '~~~\na\n~~~'],
  ['a[^1]\n\n[^1]: b\n[^2]: a secret\n\n    secret\n', 'a[^1]\n\n[^1]: b\n\n'],
  ['a <!-- [^3] -->\n\n[^3]: a secret', 'a\n\n'],
  ['\\`<!-- secret -->`', '\\``'],
  ['\u200b```\n<!-- secret -->\na', '```\na'],
];

describe('visibleText', () => {
  it.each(HIDING)('drops what %j hides', (source, shown) => {
    expect(visibleText(source)).toBe(shown);
  });

  it.each(['<!-- secret', '<div title="\n\nsecret">\n\n```\nsecret\n```', `${'>'.repeat(200)} <!-- secret -->`])(
    'drops all that follows %j',
    (source) => {
      expect(visibleText(`a\n\n${source}`).trim()).toBe('a');
    },
  );

  it.each([
    ['tag characters', `a${asTags('secret')}b`, 'ab'],
    ['tag characters behind a flag', `🏴${asTags('secret\x7f')}`, '🏴'],
    ['direction controls', 'a\u202eb\u2066c\u2069', 'abc'],
    ['zero-width runs', 'a\u200b\u200c\u200d\u2060\ufeffb\u200dc', 'abc'],
    ['runs of joiners in Persian', 'می\u200c\u200d\u200c\u200cخواهم', 'می\u200cخواهم'],
    ['variation selectors behind an emoji', '❤\ufe0f\ufe01\u{e0143}', '❤\ufe0f'],
    ['entities', 'a&#x200B;&#917601;&zwnj;&ZeroWidthSpace;&amp;b', 'a&amp;b'],
    ['entities in HTML', '<p>a&#00008203b</p>', '<p>ab</p>'],
    ['such characters in code', `\`a${asTags('secret')}\`\n\n    b\u202e`, '`a`\n\n    b'],
  ])('drops %s', (_, source, shown) => {
    expect(visibleText(source)).toBe(shown);
  });

  it.each([
    'Use `<!-- a -->`, `` ![b](c "d") `` and `&#x200b;`.',
    '```diff\r\n--- a/a.html\r\n+++ b/a.html\r\n@@ -1 +1 @@\r\n-<!-- a -->\t\r\n+[b]: c "d"\r\n```\r\n',
    '1. a\n\n       <!-- b -->\n\n> ```\n> <!-- c -->',
    '--- a/a.js\n+++ b/a.js\n@@ -1,2 +1,2 @@\n-  if (a[i] < b) \\\n+  if (a[i](c) <= b) *d*\n   e  \n',
    '<details>\n<summary>Log</summary>\n\n```\n<a b="c">\n```\n\n</details>',
    'Title\n===\n\n***\n|a|b|\n|:-|-:|\n|1||\n\n-\n2.\n\n<https://x.example>',
    'GitHub shows <script>alert(1)</script> and a lone <!-- as text.',
    `👩🏽‍💻 👨‍👩‍👧 🏳️‍🌈 ❤️‍🔥 1️⃣ 🏴${asTags('gbsct\x7f')} می\u200cخواهم क्\u200dष`,
  ])('leaves %j as it is', (source) => {
    expect(visibleText(source)).toBe(source);
  });

  it('lets an element that is only mentioned hide no more than its paragraph', () => {
    expect(visibleText('The <svg> is blank.\n\nSteps')).toBe('The\n\nSteps');
  });

  it('shows no secret, whatever stands around it', () => {
    const around = fc.constantFrom(...HIDING.map(([source]) => source), 'a `b', '- a', '> a', '|a|\n|-|', '<p>');
    const property = fc.property(fc.array(around, { maxLength: 6 }), fc.constantFrom('\n', '\r\n'), (parts, end) => {
      expect(visibleText(parts.join('\n\n***\n\n').replace(/\r?\n/g, end))).not.toMatch(/secret/i);
    });
    fc.assert(property, SEEDED);
  });

  it('keeps any code block byte for byte', () => {
    const property = fc.property(markup, (text) => {
      const block = `${'`'.repeat(60)}text\n${text.replaceAll('\0', '')}\n${'`'.repeat(60)}\n`;
      expect(visibleText(`<!-- a -->\n${block}`)).toBe(block);
    });
    fc.assert(property, SEEDED);
  });

  it('drops a comment after any text that leaves no code block open', () => {
    const property = fc.property(markup, (text) => {
      fc.pre(!/```|~~~/.test(text));
      expect(visibleText(`${text}\n\n<!-- secret -->`)).not.toContain('secret');
    });
    fc.assert(property, SEEDED);
  });

  it.each(['a<!--', 'a<?', '[a](', '<a b="', '>', '[^a]:', '\u200b', '[a] '])(
    'gets through 65,000 characters of %j, and does not blow them up',
    (piece) => {
      const source = `[a]: https://x.example/${'a'.repeat(5000)}\n\n${piece.repeat(60_000 / piece.length)}`;
      expect(visibleText(source).length).toBeLessThan(2 * source.length);
    },
  );
});

it('cleans every part of an issue, and leaves out a comment that shows nothing', () => {
  const comments = ['b<!-- c -->', '<!-- d -->\n'].map((body) => ({ author: 'ann', body }));
  const issue = { number: 1, title: '<!-- a --> fails\u200b', body: 'a<!-- b -->', comments, missingImages: ['One.'] };

  expect(withoutHiddenText(issue)).toEqual({
    ...issue,
    title: '<!-- a --> fails',
    body: 'a',
    comments: [{ author: 'ann', body: 'b' }],
  });
});
