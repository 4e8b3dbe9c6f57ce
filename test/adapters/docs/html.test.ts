import { expect, it } from '@jest/globals';
import { readHtml } from '../../../src/adapters/docs/html.js';

it('reads a page as a person would', () => {
  const html = `<title>A &amp; B</title><h2><a href="#x">Gone</a></h2><p>Use <code>pay</code>ments,
    not&nbsp;this.<ul><li>One<li>Two</ul><table><tr><td>a<td>b<tr><td>c</table><pre>if x:\n  <b>y</b> &lt; 1</pre>`;
  const text = '## Gone\n\nUse payments, not this.\n\nOne\nTwo\n\na b\nc\n\nif x:\n  y < 1';
  expect(readHtml(html)).toEqual({ title: 'A & B', text });
});

it.each([
  '<!-- x -->',
  '<script>x</script>',
  '<template><p>x</p></template>',
  '<nav>x</nav>',
  '<img alt="x">',
  '<div hidden><div>x</div>x</div>',
  '<p style="color: red; DISPLAY : none !important">x</p>',
  '<p style="font-size:0px">x</p>',
  '<p style="position:absolute;left:-9999px">x</p>',
  '<p class="a sr-only">x</p>',
  '<style>.a, p#b { visibility: hidden }</style><i class="a">x</i><p id="b">x</p>',
])('drops %s', (html) => expect(readHtml(`${html}Shown`).text).toBe('Shown'));

it.each([
  '<p style="opacity:0.9;font-size:0.8em">Shown</p>',
  '<p class="hidden md:block">Shown</p>',
  '<style>@media print { .a { display: none } }</style><p class="a">Shown</p>',
])('keeps %s', (html) => expect(readHtml(html).text).toBe('Shown'));
