import { isBinary } from '../core/text.js';
import { languageOf } from '../syntax/languages.js';

export type Omission = 'vendored' | 'generated' | 'minified' | 'binary' | 'too large' | 'over the limit';

const MAX_FILE_BYTES = 2 ** 20;
export const MAX_FILES = 30_000;
export const MAX_TOTAL_BYTES = 200 * 2 ** 20;
/** In a file of some size, no person's lines are this long on average. */
const MINIFIED = { leastBytes: 2000, lineLength: 300 };

/** These have no grammar here, so no symbols or imports, but they are ranked by their text. */
const OTHER_CODE =
  /\.(vue|svelte|astro|coffee|pyx|pxd|kts?|scala|groovy|clj|cs|fs|swift|mm?|cu|dart|exs?|erl|hs|ml|lua|p[lm]|r|jl|zig|sh|bash|sql|s?css|less|erb)$/i;
const VENDORED = /(^|\/)(node_modules|bower_components|_?vendor(ed)?|third[_-]?party|site-packages|\.?venv|\.yarn)\//i;
const GENERATED_PATH = /(^|\/)(dist|__generated__)\/|(\.pb\.(go|cc|h)|_pb2(_grpc)?\.py|[.-]bundle\.js)$/;
const GENERATED_MARK =
  /^[ \t]*(\/\/|#|\/?\*+|--).{0,120}(@generated\b|\bgenerated\b.{0,120}\bdo not (edit|modify)|\bdo not (edit|modify)\b.{0,120}\bgenerated\b)/im;

export const isCode = (path: string) => languageOf(path) !== undefined || OTHER_CODE.test(path);

export function omissionByName(path: string, size: number): Omission | undefined {
  if (VENDORED.test(path)) return 'vendored';
  if (/[.-]min\.(js|css)$/.test(path)) return 'minified';
  if (GENERATED_PATH.test(path)) return 'generated';
  return size > MAX_FILE_BYTES ? 'too large' : undefined;
}

export function omissionByContent(bytes: Buffer): Omission | undefined {
  if (isBinary(bytes)) return 'binary';
  if (GENERATED_MARK.test(bytes.toString('latin1', 0, 2000))) return 'generated';
  let lines = 1;
  for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) lines++;
  return bytes.length > MINIFIED.leastBytes && bytes.length / lines > MINIFIED.lineLength ? 'minified' : undefined;
}
