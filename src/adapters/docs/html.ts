import { Parser } from 'htmlparser2';
import { Unavailable } from './download.js';

/** The parser slows with the square of the depth, and no real page comes near this. */
const MAX_DEPTH = 2000;

const oneOf = (names: string) => new RegExp(`^(${names.replaceAll(' ', '|')})$`);
/** Menus are seen, but they name every version, and so say nothing about this page. */
const NOT_CONTENT = oneOf(
  'script style template noscript iframe object svg canvas video audio dialog datalist select nav footer title',
);
const PARAGRAPH = oneOf('p h[1-6] pre blockquote table ul ol dl section article hr');
const LINE = oneOf('br div li tr dt dd summary details figure figcaption caption header main aside');
const HIDING_CLASSES = ['.hidden', '.d-none', '.invisible', '.sr-only', '.visually-hidden'];
/** As in `hidden md:block`: hidden only on a narrow screen. */
const SHOWN_WHEN_WIDE = /(^|\s)((sm|md|lg|xl):|d-(sm|md|lg|xl)-)(block|flex|grid|inline|table)/;
const HIDING_STYLE =
  /(^|;)(display:none|visibility:(hidden|collapse)|color:transparent|(opacity|font-size):0(\.0+)?[a-z%]*(?=$|[;!])|(left|top|text-indent):-\d{4})/;

function hides(declarations = ''): boolean {
  const style = declarations.replace(/\/\*.*?(\*\/|$)|\s/gs, '').toLowerCase();
  return (
    HIDING_STYLE.test(style) ||
    (/(^|;)(max-)?(height|width):0(?![.\d])/.test(style) && style.includes('overflow:hidden'))
  );
}

/** The selectors that the page's own style sheets hide on every screen, which leaves out rules inside `@media`. */
function hiddenSelectors(html: string): Set<string> {
  const selectors = new Set(HIDING_CLASSES);
  for (const [, sheet = ''] of html.matchAll(/<style\b[^<>]*>([^<]*)/gi)) {
    const open: string[] = [];
    for (const [, text = '', brace] of sheet.replace(/\/\*.*?(\*\/|$)/gs, '').matchAll(/([^{}]*)([{}]|$)/g)) {
      if (brace === '{') open.push(text);
      else {
        const selector = open.pop() ?? '';
        if (open.length === 0 && hides(text)) for (const one of selector.split(',')) selectors.add(one.trim());
      }
    }
  }
  return selectors;
}

function isHidden(name: string, attributes: Record<string, string>, selectors: ReadonlySet<string>): boolean {
  const { id, style, class: classes = '' } = attributes;
  if (NOT_CONTENT.test(name) || 'hidden' in attributes || attributes['aria-hidden'] === 'true') return true;
  const marks = [`#${id}`, ...(SHOWN_WHEN_WIDE.test(classes) ? [] : classes.split(/\s+/).map((one) => `.${one}`))];
  return hides(style) || marks.some((mark) => selectors.has(mark) || selectors.has(name + mark));
}

/** The text that a reader sees, with `#` before headings. Style sheets in other files are not read, nor scripts run. */
export function readHtml(html: string): { title: string; text: string } {
  const selectors = hiddenSelectors(html);
  const open = [{ name: '', isHidden: false, isCode: false }];
  const parts: string[] = [];
  let title = '';
  let gap = '';
  const separate = (name: string) => {
    if (PARAGRAPH.test(name)) gap = '\n\n';
    else if (LINE.test(name) && gap !== '\n\n') gap = '\n';
    else if (name === 'td' || name === 'th') gap ||= ' ';
  };
  let marker = '';
  const write = (text: string) => {
    parts.push(gap, marker, text);
    gap = marker = '';
  };

  new Parser({
    onopentag(name, attributes) {
      if (open.length > MAX_DEPTH) throw new Unavailable('unreadable', 'its elements are nested too deeply');
      const parent = open.at(-1);
      const hidden = parent?.isHidden || isHidden(name, attributes, selectors);
      open.push({ name, isHidden: hidden, isCode: parent?.isCode || name === 'pre' });
      if (hidden) return;
      separate(name);
      if (/^h[1-6]$/.test(name)) marker = `${'#'.repeat(Number(name[1]))} `;
    },
    onclosetag(name) {
      if (open.length > 1 && !open.pop()?.isHidden) separate(name);
      if (/^h[1-6]$/.test(name)) marker = '';
    },
    ontext(text) {
      const element = open.at(-1);
      if (element?.name === 'title' && !open.at(-2)?.isHidden) title += text;
      if (element?.isHidden) return;
      if (element?.isCode) return write(text);
      if (/^\s/.test(text)) gap ||= ' ';
      if (text.trim()) write(text.trim().replace(/\s+/g, ' '));
      if (/\s$/.test(text)) gap ||= ' ';
    },
  }).end(html);
  return { title: title.trim(), text: parts.join('').trim() };
}
