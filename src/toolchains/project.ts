import { GENERATED_FOLDERS } from '../core/paths.js';
import type { BaseTree } from '../core/ports/source.js';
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

export function projectOf(tree: BaseTree, build: BuildChoice = 'auto'): Project {
  const isForeign = (part: string) => GENERATED_FOLDERS.has(part) || BORROWED_FOLDER.test(part);
  const texts = new Map<string, Promise<string>>();
  async function read(path: string): Promise<string> {
    const file = (tree.entries.get(path)?.size ?? 0) > MAX_TEXT_BYTES ? null : await tree.read(path);
    return file ? decodeText(file.bytes).replace(/\r\n?/g, '\n') : '';
  }
  return {
    paths: [...tree.entries.keys()].filter((path) => !path.split('/').some(isForeign)),
    build,
    has: (path) => tree.entries.has(path),
    text(path) {
      const text = texts.get(path) ?? read(path);
      texts.set(path, text);
      return text;
    },
  };
}
