import { type Document, isAlias, isMap, LineCounter, parseDocument, visit } from 'yaml';
import { z } from 'zod';
import { PatchPilotError } from '../core/errors.js';
import type { BaseTree } from '../core/ports/source.js';
import type { Limits } from '../core/task.js';
import { decodeText, oneLine } from '../core/text.js';
import type { RepositorySettings } from '../verify/lab.js';
import type { Settings } from './settings.js';

const CONFIG_PATH = '.github/patchpilot.yml';
const MAX_CONFIG_BYTES = 100_000;

const text = (error: string) => z.string({ error }).trim().min(1, { error });
const pattern = text('must be a list of paths or .gitignore patterns');
const attemptsError = { error: 'must be a whole number of at least 1' };
const unquoteNumber = (value: unknown) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value);

const configSchema = z.strictObject({
  image: text('must be the name of a Docker image')
    .regex(/^\S+$/, { error: 'must be the name of a Docker image' })
    .nullish(),
  test: text('must be a shell command').nullish(),
  lint: text('must be a shell command').nullish(),
  protected: z
    .union([z.array(pattern), pattern.transform((one) => [one])], {
      error: 'must be a list of paths or .gitignore patterns',
    })
    .nullish(),
  attempts: z.preprocess(unquoteNumber, z.int(attemptsError).min(1, attemptsError).nullish()),
});
type RepositoryConfig = z.infer<typeof configSchema>;

/** The settings of one run: the user's over the repository's, and no limit above the operator's. */
export async function settingsFor(
  tree: BaseTree,
  operator: Settings,
  testCommand?: string,
): Promise<{ settings: RepositorySettings; limits: Limits }> {
  const config = await readConfig(tree);
  const { limits } = operator;
  return {
    settings: {
      image: operator.image ?? config.image ?? null,
      testCommand: testCommand ?? config.test ?? null,
      lintCommand: config.lint ?? null,
      protectedPaths: (config.protected ?? []).map((path) => path.replace(/^\.\//, '/')),
    },
    limits: { ...limits, attempts: Math.min(limits.attempts, config.attempts ?? limits.attempts) },
  };
}

async function readConfig(tree: BaseTree): Promise<RepositoryConfig> {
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
  return parseConfig(decodeText(file.bytes).replace(/\r\n?/g, '\n'));
}

function parseConfig(source: string): RepositoryConfig {
  const lineCounter = new LineCounter();
  const uniqueKeys = (a: unknown, b: unknown) => keyName(a) === keyName(b);
  const document = parseDocument(source, { lineCounter, prettyErrors: false, uniqueKeys });
  const lineOf = (offset = 0) => lineCounter.linePos(offset).line;
  const [syntaxError] = document.errors;
  if (syntaxError)
    throw invalid(lineOf(syntaxError.pos[0]), `this is not valid YAML (${oneLine(syntaxError.message, 200)})`);
  const misread = findAliasOrTag(document);
  if (misread !== undefined) throw invalid(lineOf(misread), 'a value that starts with * or ! needs quotes');

  const pairs = isMap(document.contents) ? document.contents.items : [];
  const result = configSchema.safeParse(valuesOf(document));
  if (result.success) return result.data;

  const [issue] = result.error.issues;
  const key = issue?.code === 'unrecognized_keys' ? issue.keys[0] : issue?.path[0]?.toString();
  if (key === undefined) throw invalid(1, 'the file must hold `key: value` lines');
  const line = lineOf(pairs.find((pair) => keyName(pair.key) === key)?.key.range[0]);
  if (issue?.code !== 'unrecognized_keys') throw invalid(line, `\`${key}\` ${issue?.message}`);
  throw invalid(
    line,
    `there is no setting \`${oneLine(key, 50)}\`; there are ${Object.keys(configSchema.shape).join(', ')}`,
  );
}

const keyName = (key: unknown) => String(key).toLowerCase();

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

/** The document as data, with its keys in lower case. */
function valuesOf(document: Document): unknown {
  const values: unknown = document.toJS() ?? {};
  if (typeof values !== 'object' || values === null || Array.isArray(values)) return values;
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [keyName(key), value]));
}

function invalid(line: number, problem: string): PatchPilotError {
  return new PatchPilotError(
    'config_invalid',
    `${CONFIG_PATH}, line ${line}: ${problem}.`,
    'Correct the file, and run again.',
  );
}
