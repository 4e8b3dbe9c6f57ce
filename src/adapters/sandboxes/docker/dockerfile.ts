import { posix } from 'node:path';
import { PatchPilotError } from '../../../core/errors.js';
import type { BaseTree } from '../../../core/ports/source.js';
import { oneLine } from '../../../core/text.js';

/** The engine's own builder refuses most of these, but runs a here-document as an empty command. */
const NEEDS_BUILDKIT = [
  /^RUN\s+--\w/i,
  /^(COPY|ADD)\s+(--\S+\s+)*--(?!from=|chown=)\w/i,
  /^(RUN|COPY|ADD)\s(?:[^"'(]|"[^"]*"|'[^']*'|\([^)]*\))*?(?<!<)<<-?["']?[a-z_]/i,
  /^FROM\s.*\$\{?(BUILD|TARGET)(PLATFORM|OS|ARCH)\b/i,
];
const FROM = /^FROM\s+((?:--\S+\s+)*)(\S+)(\s+AS\s+(\S+))?$/i;

export interface Dockerfile {
  path: string;
  /** The images that it starts from or copies from, apart from its own stages. */
  images: string[];
  /** Its text, with one more instruction at the start of each stage. */
  textWith(instruction: string): string;
}

export function dockerfileUnusable(path: string, problem: string, remedy: string, cause?: unknown): PatchPilotError {
  return new PatchPilotError('image_unusable', `The Dockerfile "${oneLine(path, 200)}" ${problem}`, remedy, { cause });
}

/** One line each, with no comments. */
function instructionsIn(text: string, continuation: string): string[] {
  const lines = text.split('\n').filter((line) => !/^\s*(#|$)/.test(line));
  const pieces = lines
    .map((line) => line.trimEnd())
    .map((line) => (line.endsWith(continuation) ? line.slice(0, -1) : `${line}\n`));
  return pieces
    .join('')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

const unquote = (word: string) => word.replace(/["']/g, '');

function expand(word: string, variables: ReadonlyMap<string, string>): string {
  return unquote(word).replace(/\$(?:(\w+)|\{(\w+)(?::([-+])([^}]*))?\})/g, (_match, bare, braced, operator, other) => {
    const value = variables.get(bare ?? braced) ?? '';
    if (operator === '+') return value && other;
    return value || (other ?? '');
  });
}

export function parseDockerfile(path: string, text: string): Dockerfile {
  const continuation = /^(?:\s*#.*=.*\n)*?\s*#\s*escape\s*=\s*`/i.test(text.replaceAll('\r', '')) ? '`' : '\\';
  const variables = new Map<string, string>();
  const stages: (string | undefined)[] = [];
  const images = new Set<string>();
  const use = (name: string) => name === 'scratch' || stages.includes(name.toLowerCase()) || images.add(name);

  const instructions = instructionsIn(text, continuation).map((line) => {
    if (NEEDS_BUILDKIT.some((pattern) => pattern.test(line))) {
      throw dockerfileUnusable(
        path,
        `needs BuildKit, which PatchPilot does not use, for: ${oneLine(line, 200)}`,
        'Rewrite that instruction, or build the image yourself and name it as `image`.',
      );
    }
    if (stages.length === 0 && /^ARG\s/i.test(line)) {
      for (const [, name = '', value = ''] of line.matchAll(/(\w+)=(\S*)/g))
        variables.set(name, expand(value, variables));
    }
    if (/^(ONBUILD\s+)?COPY\s/i.test(line)) {
      for (const [, name = ''] of unquote(line).matchAll(/--from=(\S+)/g)) {
        if (!/^\d+$/.test(name)) use(name);
      }
    }
    const [, flags, base, naming = '', stage] = FROM.exec(line) ?? [];
    if (!base) return line;
    const image = expand(base, variables);
    use(image);
    stages.push(stage?.toLowerCase());
    // Spelled out, so that the engine starts from the very image that was checked.
    return `FROM ${flags}${image}${naming}`;
  });

  const textWith = (instruction: string) =>
    [
      `# escape=${continuation}`,
      ...instructions.flatMap((line) => (FROM.test(line) ? [line, instruction] : line)),
      '',
    ].join('\n');
  return { path, images: [...images], textWith };
}

export async function readDockerfile(tree: BaseTree, path: string): Promise<Dockerfile> {
  const file = await tree.read(posix.normalize(path));
  if (file && file.mode !== '120000') return parseDockerfile(path, file.bytes.toString());
  throw dockerfileUnusable(
    path,
    file ? 'is a link.' : `is not in ${tree.base.description}.`,
    "Give the path of the file itself, from the repository's root. A file that git ignores is not seen.",
  );
}
