import MarkdownIt from 'markdown-it';
import type { RuleInline } from 'markdown-it/lib/parser_inline.mjs';
import type StateBlock from 'markdown-it/lib/rules_block/state_block.mjs';
import type StateInline from 'markdown-it/lib/rules_inline/state_inline.mjs';
import type Token from 'markdown-it/lib/token.mjs';

export type { Token };

const FOOTNOTE_INDENT = 4;
const COMMENTS = [
  { opening: /<!(?=--)/y, closing: '-->' },
  { opening: /<\?/y, closing: '?>' },
  { opening: /<!\[CDATA\[/y, closing: ']]>' },
  { opening: /<![a-z]/iy, closing: '>' },
];

const parser = new MarkdownIt({ html: true }).disable(['emphasis', 'strikethrough', 'newline', 'entity', 'text_join']);
// GitHub parses a link to any address, and only afterwards drops those that it does not allow.
parser.validateLink = () => true;
parser.normalizeLink = (address) => address;
for (const name of ['escape', 'backticks', 'autolink']) parser.inline.ruler.at(name, verbatim(builtIn(name)));
parser.inline.ruler.at('html_inline', inlineHtml(builtIn('html_inline')));
parser.block.ruler.before('reference', 'footnote', footnote, { alt: ['paragraph', 'reference'] });

/**
 * Markdown as GitHub divides it, but with inline text left as it was typed. An inline token is `text`, `verbatim` (code,
 * an escape or an address in angle brackets), `html_inline`, `image`, `link_open` or `link_close`.
 */
export const parseMarkdown = (source: string): Token[] => parser.parse(source, {});

export const decodeEntity = (entity: string): string => parser.utils.unescapeAll(entity);

function builtIn(name: string): RuleInline {
  const { ruler } = new MarkdownIt().inline;
  ruler.enableOnly(name);
  return ruler.getRules('')[0] as RuleInline;
}

/** Puts the source that a rule matches in place of the tokens that it makes. */
function verbatim(rule: RuleInline): RuleInline {
  return (state, isSilent) => {
    const start = state.pos;
    if (!rule(state, true)) return false;
    if (!isSilent) state.push('verbatim', '', 0).content = state.src.slice(start, state.pos);
    return true;
  };
}

/** The built-in rule misses a comment that ends in `--->`, and reads to the end of the text for each unclosed one. */
function inlineHtml(tagRule: RuleInline): RuleInline {
  const lastClosings = new WeakMap<StateInline, number[]>();
  return (state, isSilent) => {
    const { src, pos } = state;
    if (src[pos] !== '<') return false;
    if (!lastClosings.has(state))
      lastClosings.set(
        state,
        COMMENTS.map(({ closing }) => src.lastIndexOf(closing)),
      );
    for (const [kind, { opening, closing }] of COMMENTS.entries()) {
      opening.lastIndex = pos;
      if (!opening.test(src)) continue;
      if ((lastClosings.get(state)?.[kind] ?? -1) < opening.lastIndex) return false;
      state.pos = src.indexOf(closing, opening.lastIndex) + closing.length;
      if (!isSilent) state.push('html_inline', '', 0).content = src.slice(pos, state.pos);
      return true;
    }
    return tagRule(state, isSilent);
  };
}

/** `[^label]: text`, with all that is indented below it. The label is the `info` of `footnote_open`. */
function footnote(state: StateBlock, line: number, endLine: number, isSilent: boolean): boolean {
  const { bMarks, tShift, sCount, blkIndent } = state;
  const [begin = 0, shift = 0, indent = 0] = [bMarks[line], tShift[line], sCount[line]];
  const [marker, label] = /^(\[\^[^\]\s]+\]):[ \t]*/.exec(state.src.slice(begin + shift, state.eMarks[line])) ?? [];
  if (!marker || !label || indent - blkIndent >= FOOTNOTE_INDENT) return false;
  if (isSilent) return true;

  state.push('footnote_open', '', 1).info = label;
  state.blkIndent += FOOTNOTE_INDENT;
  [bMarks[line], tShift[line], sCount[line]] = [begin + shift + marker.length, 0, state.blkIndent];
  state.md.block.tokenize(state, line, endLine);
  [bMarks[line], tShift[line], sCount[line]] = [begin, shift, indent];
  state.blkIndent = blkIndent;
  state.push('footnote_close', '', -1);
  return true;
}
