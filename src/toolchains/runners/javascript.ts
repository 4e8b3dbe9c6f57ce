import type { Failure, ReadingContext, Switch } from './runner.js';

const FRAME = /^\s+at (?:.*? \()?(?:async )?(.+?)(?::\d+:\d+)?\)?(?: \{)?$/;
const FOREIGN_PLACE = /^(\/|\.\.\/|node:|internal\/|file:|<anonymous>|native$|index \d)|node_modules\//;
/** What Node prints round an uncaught error: the line of its own that threw it, and its version. */
const NODE_BANNER = /^node:\S+:\d+\n.*\n\s*\^+\n|^Node\.js v[\d.]+$/gm;
/** A page of general advice that comes before the error. */
const JEST_ADVICE = /Jest encountered an unexpected token\n.*?\n\s*Details:\n/s;

const UNDEFINED_VARIABLE = /^ReferenceError: \S+ is not defined.*\n(?:.*\n)*?(\s+at .*)/m;
const SYNTAX_ERRORS = [
  // Node: the place, the line of code and a caret. A missing export is a SyntaxError too.
  /^ *(\S.*):\d+\n(?:.*\n){1,6}?\s*SyntaxError\b(?!.*(?:provide an export|Named export|Export '))/m,
  // Babel.
  /^ *SyntaxError: (.+?): .*\(\d+:\d+\)/m,
];
/** A compiler's paths start at its project, which may be a folder of the workspace. */
const COMPILER_MISTAKES = [
  // TypeScript's syntax errors, less those about default exports, and its two ways to say "cannot find name".
  /^ *(\S+?)[:(]\d+[:,]\d+\)?(?: -|:) error TS(?:1(?!192|259)\d{3}|2304|2552):/gm,
  // Vite, esbuild and Oxc.
  /^At file: \/?([^:\n]+)/gm,
  /^(\S+):\d+:\d+: ERROR: /gm,
  /^\[PARSE_ERROR\].*\n.*\[ ?(\S+):\d+:\d+/gm,
];

/** What every runner that `node/preload.cjs` recognises needs. */
export const PRELOAD_PROBES = ['report.cjs', 'node/preload.cjs'];

/** Has every Node process load a probe first. */
export function preload(path: string): Switch {
  // Before version 12, Node takes quotes as part of the path.
  const value = `--require ${/[\s"\\]/.test(path) ? JSON.stringify(path) : path}`;
  return { variable: 'NODE_OPTIONS', separator: ' ', value };
}

/** Makes a failure of an error's text and stack, as met while running the test file `file`. */
export function describeError(error: string, file: string, { clean }: ReadingContext): Failure {
  const text = clean(error);
  const message = text
    .replace(NODE_BANNER, '')
    .replace(JEST_ADVICE, '')
    .split('\n')
    .filter((line) => !FOREIGN_PLACE.test(placeOf(line) ?? ''))
    .join('\n');
  return { message, isOwnMistake: isMistakeIn(clean(file), text) };
}

function isMistakeIn(file: string, text: string): boolean {
  return (
    placeOf(UNDEFINED_VARIABLE.exec(text)?.[1] ?? '') === file ||
    SYNTAX_ERRORS.some((pattern) => decodePath(pattern.exec(text)?.[1]) === file) ||
    COMPILER_MISTAKES.flatMap((pattern) => [...text.matchAll(pattern)]).some(([, path]) =>
      `/${file}`.endsWith(`/${path}`),
    )
  );
}

function placeOf(frame: string): string | undefined {
  return decodePath(FRAME.exec(frame)?.[1]);
}

/** Node names an ES module by its URL. */
function decodePath(path: string | undefined): string | undefined {
  try {
    return path && decodeURIComponent(path);
  } catch {
    return path;
  }
}
