import type { Outcome } from '../example.js';

/** A piece of a sentence that may be a call or what one does, with the words on either side. */
export interface Atom {
  outcome: Outcome;
  isCall: boolean;
  lead: string;
  /** All of its sentence that comes before it. */
  opening: string;
  rest: string;
}

const ERROR_NAME = String.raw`(?:\w+\.)*(?:(?:[A-Z]\w*)?(?:Error|Exception)|StopIteration)\b`;
const ERROR_SPAN = new RegExp(`\`(${ERROR_NAME})(?::[^\`]*)?\``, 'g');
const RAISES = new RegExp(
  String.raw`(?:(?:[Rr]ais|[Tt]hrow|[Cc]rash|[Rr]eject)(?:e|es|s|ed|ing|n)?\b|threw\b|fails? with\b|blows up\b|(?=${ERROR_NAME}|an (?:error|exception)\b))(?: ?with\b)?(?: ?an?\b)?(?: ?(${ERROR_NAME})| ?(?:error|exception)\b)?`,
  'y',
);
const HANGS =
  /(?:hang(?:s|ing)?|freezes|never (?:returns|ends|finishes|terminates)|(?:loops|runs|spins) forever|does(?: not|n't) (?:terminate|finish))\b/iy;
const COMPLETES = /(?<=should |to )(?:work|succeed|terminate|finish)\b/y;
const SPAN = /(`+)(.+?)\1(?!`)/sy;
const CALL_START = /(?:new |await )?[A-Za-z_$][\w$.]*(?=\()/y;
const SCALAR =
  /(?:-?\d+(?:\.\d+)?(?:e[-+]?\d+)?|[Tt]rue|[Ff]alse|None|null|undefined|NaN|-?Infinity)(?![\w/%]|[-:.,]\d)|[rb]?(?:'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*")(?!\w)/y;
const EMPTY = /an empty (list|array|string)\b/y;
const ARROW = / (?:=>|->|→|===?) /g;

export function atomsOf(prose: string): Atom[] {
  const text = straighten(prose)
    .replace(ERROR_SPAN, '$1')
    .replace(/`([^`\n]+)`/g, splitAtArrow);
  const atoms: Atom[] = [];
  let last = 0;
  for (let at = 0; at < text.length; at++) {
    const found = /[\w$]/.test(text.charAt(at - 1)) ? undefined : atomAt(text, at);
    if (!found) continue;
    const { end, ...atom } = found;
    const before = text.slice(Math.max(0, at - 300), at);
    const opening = before.split(/[.!?]\s+|\n/).at(-1) ?? '';
    atoms.push({ ...atom, opening, lead: text.slice(last, at), rest: text.slice(end, end + 80) });
    last = end;
    at = end - 1;
  }
  return atoms;
}

/** Undoes what an editor does to quotes and signs, but not inside a plain string, where they may be the point. */
export function straighten(text: string): string {
  return text.replace(/(?<!\w)(["'])(?:\\.|(?!\1).)*\1|[‘’“”−…]/g, (found) => SIGNS[found] ?? found);
}
const SIGNS: Record<string, string> = { '‘': "'", '’': "'", '“': '"', '”': '"', '−': '-', '…': '...' };

/** `f(2) => 5` in one span is two atoms. */
function splitAtArrow(span: string, code: string): string {
  const end = callEnd(code, 0);
  const [arrow] = code.slice(end).matchAll(ARROW);
  return end > 0 && arrow?.index === 0 ? `\`${code.slice(0, end)}\` => \`${code.slice(end + arrow[0].length)}\`` : span;
}

function atomAt(text: string, at: number): { outcome: Outcome; isCall: boolean; end: number } | undefined {
  const match = (pattern: RegExp) => matchAt(pattern, text, at);
  const other = (outcome: Outcome, [found]: RegExpExecArray) => ({ outcome, isCall: false, end: at + found.length });
  const value = (source: string, end: number) => ({
    outcome: { kind: 'value', text: source } as const,
    isCall: /^[^'"[{]*[\w$]\(/.test(source) || /^\w+\.[\w.]+$/.test(source.replace(/^\d.*/, '')),
    end,
  });
  const span = match(SPAN);
  if (span) return value(span[2]?.trim() ?? '', at + span[0].length);
  const isBracket = '[{'.includes(text.charAt(at)) || match(/\([^()A-Za-z]*,[^()A-Za-z]*\)/y);
  const end = isBracket ? bracketEnd(text, at) : callEnd(text, at);
  if (end > at) return value(text.slice(at, end), end);
  const scalar = match(SCALAR);
  if (scalar) return value(scalar[0], at + scalar[0].length);
  const [raises, hangs, completes, empty] = [RAISES, HANGS, COMPLETES, EMPTY].map(match);
  if (raises?.[0]) return other({ kind: 'raises', error: raises[1] ?? null }, raises);
  if (empty) return other({ kind: 'value', text: empty[1] === 'string' ? '""' : '[]' }, empty);
  if (completes) return other({ kind: 'completes' }, completes);
  return hangs ? other({ kind: 'hangs' }, hangs) : undefined;
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Where a call ends, with all that is chained to it; `at` if none starts there. */
function callEnd(text: string, at: number): number {
  const start = matchAt(CALL_START, text, at);
  if (!start) return at;
  for (let end = at + start[0].length; ; ) {
    const link = matchAt(/\.[A-Za-z_$][\w$]*/y, text, end);
    if (!link && !/[([]/.test(text.charAt(end))) return end;
    const next = link ? end + link[0].length : bracketEnd(text, end);
    if (next === end) return at;
    end = next;
  }
}

function bracketEnd(text: string, at: number): number {
  let depth = 0;
  for (const { 0: token, index } of text.slice(at, at + 1000).matchAll(/(["'])(?:\\.|(?!\1)[^\\\n])*\1|[()[\]{}]/g)) {
    if ('([{'.includes(token)) depth++;
    else if (')]}'.includes(token) && --depth === 0) return at + index + 1;
  }
  return at;
}
