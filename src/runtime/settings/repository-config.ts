import { type Document, isAlias, isMap, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { PatchPilotError } from '../../core/errors.js';
import type { ReadableTree } from '../../core/ports/source.js';
import { decodeText, oneLine } from '../../core/text.js';
import { configSchema, type RepositoryConfig } from './config-schema.js';

const CONFIG_PATH = '.github/patchpilot.yml';
const MAX_CONFIG_BYTES = 100_000;

/** Throws `config_invalid`, with the line and the cause. */
export async function readConfig(tree: ReadableTree): Promise<RepositoryConfig> {
  const file = await tree.read(CONFIG_PATH);
  if (!file) {
    const lookalike = [...tree.entries.keys()].find((path) => /^\.github\/patchpilot\.ya?ml$/i.test(path));
    if (lookalike)
      throw new PatchPilotError(
        'config_invalid',
        `PatchPilot does not read ${lookalike}.`,
        `Rename it to ${CONFIG_PATH}.`,
      );
    return {};
  }
  if (file.bytes.length > MAX_CONFIG_BYTES) throw invalid(1, `the file is larger than ${MAX_CONFIG_BYTES / 1000} KB`);
  if (file.mode === '120000') throw invalid(1, 'the file is a link, and links are not followed here');
  // The parser takes no lone CR for a line end, so a comment would swallow the whole file.
  const text = decodeText(file.bytes).replace(/\r\n?/g, '\n');
  if (text.includes('\0')) throw invalid(1, 'the file is not plain text; it may be UTF-16 with no byte order mark');
  return parseConfig(withPlainSpaces(text));
}

/** What is copied from a web page has no-break spaces, which YAML takes for letters. Those in values stay. */
function withPlainSpaces(text: string): string {
  return text.replace(/^[ \u00a0]*(?:-[ \u00a0]+)?(?:[\w.-]+[ \u00a0]*:[ \u00a0]*)?/gm, (start) =>
    start.replaceAll('\u00a0', ' '),
  );
}

function parseConfig(source: string): RepositoryConfig {
  const lineCounter = new LineCounter();
  // Variables in capitals may have namesakes in small letters, as `HTTP_PROXY` has.
  const uniqueKeys = (a: unknown, b: unknown) =>
    String(a) === String(b) || (keyName(a) === keyName(b) && !String(a).includes('_'));
  const document = parseDocument(source, { lineCounter, prettyErrors: false, uniqueKeys });
  const lineOf = (offset = 0) => lineCounter.linePos(offset).line;
  const [syntaxError] = document.errors;
  if (syntaxError)
    throw invalid(lineOf(syntaxError.pos[0]), `this is not valid YAML (${oneLine(syntaxError.message, 200)})`);
  const misread = findAliasOrTag(document);
  if (misread !== undefined) throw invalid(lineOf(misread), 'a value that starts with * or ! needs quotes');

  const curly = source.search(/^ *(?:[\w.-]+:|-) +[“‘„].*[”’“] *$/m);
  if (curly >= 0) throw invalid(lineOf(curly), 'the quotes are curly, and would be part of the value');

  const result = configSchema.safeParse(valuesOf(document));
  if (result.success) return result.data;

  const [issue] = result.error.issues;
  const unknownKeys = issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [];
  const path = [...(issue?.path ?? []), ...unknownKeys].map(String);
  const line = lineOf(offsetOf(document.contents, path));
  const name = `\`${oneLine(path.join('.'), 80)}\``;
  if (unknownKeys.length > 0) throw invalid(line, `there is no setting ${name}; ${issue?.message}`);
  throw invalid(line, path.length > 0 ? `${name} ${issue?.message}` : `${issue?.message}`);
}

const keyName = (key: unknown) => String(key).toLowerCase();

/** Where the last key of the path that the file has begins. */
function offsetOf(node: unknown, [key, ...rest]: readonly string[]): number | undefined {
  const pair = isMap(node) ? node.items.find((item) => keyName(item.key) === keyName(key)) : undefined;
  return isScalar(pair?.key) ? (offsetOf(pair.value, rest) ?? pair.key.range?.[0]) : undefined;
}

/** Unquoted, `*.lock` is an alias to YAML, and the `!` of `! grep x` is a tag that it drops in silence. */
function findAliasOrTag(document: Document): number | undefined {
  let offset: number | undefined;
  visit(document, {
    Node(_key, node) {
      if (isAlias(node) || node.tag?.startsWith('!')) offset ??= node.range?.[0];
    },
  });
  return offset;
}

/** The document as data, with numbers and booleans as they were typed. */
function valuesOf(document: Document): unknown {
  visit(document, {
    Scalar(_key, node) {
      if (node.value !== null && node.source !== undefined) node.value = node.source;
    },
  });
  return document.toJS() ?? {};
}

function invalid(line: number, problem: string): PatchPilotError {
  return new PatchPilotError(
    'config_invalid',
    `${CONFIG_PATH}, line ${line}: ${problem}${problem.endsWith('?') ? '' : '.'}`,
    'Correct the file, and run again.',
  );
}
