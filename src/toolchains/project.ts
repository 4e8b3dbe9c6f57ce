import type { Patch } from '../core/patch.js';
import { GENERATED_FOLDERS } from '../core/paths.js';
import type { ReadableTree } from '../core/ports/source.js';
import type { BuildChoice } from '../core/task.js';
import { decodeText } from '../core/text.js';

const BORROWED_FOLDER = /^(vendor|third[_-]party|site-packages)$/;
const MAX_TEXT_BYTES = 20_000_000;

/** A tree, as toolchains look at it. */
export interface Project {
  /** Without the dependencies that were checked in, which say nothing about the project. */
  readonly paths: readonly string[];
  readonly build: BuildChoice;
  has(path: string): boolean;
  /** With no BOM and with LF line ends; empty if there is no such file. */
  text(path: string): Promise<string>;
}

export function projectOf(tree: ReadableTree, build: BuildChoice = 'auto', patch: Patch = []): Project {
  const changed = new Map(patch.map(({ path, after }) => [path, after]));
  const has = (path: string) => (changed.has(path) ? changed.get(path) !== null : tree.entries.has(path));
  const isForeign = (part: string) => GENERATED_FOLDERS.has(part) || BORROWED_FOLDER.test(part);
  const texts = new Map<string, Promise<string>>();
  async function read(path: string): Promise<string> {
    const isReadable = has(path) && (tree.entries.get(path)?.size ?? 0) <= MAX_TEXT_BYTES;
    const file = isReadable ? (changed.get(path) ?? (await tree.read(path))) : null;
    return file ? decodeText(file.bytes).replace(/\r\n?/g, '\n') : '';
  }
  return {
    paths: [...new Set([...tree.entries.keys(), ...changed.keys()])].filter(
      (path) => has(path) && !path.split('/').some(isForeign),
    ),
    build,
    has,
    text(path) {
      const text = texts.get(path) ?? read(path);
      texts.set(path, text);
      return text;
    },
  };
}
