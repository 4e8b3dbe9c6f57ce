import type { Sandbox } from '../core/ports/sandbox.js';
import type { BaseTree } from '../core/ports/source.js';

/** How to tell that a repository is written in a language. */
export interface Language {
  /** Files at the root that declare a project. */
  readonly markerFiles: RegExp;
  readonly sourceFiles: RegExp;
}

export interface Toolchain extends Language {
  readonly name: string;
  /** For a repository that names no image. */
  readonly image: string;
  findTestCommand(tree: BaseTree, sandbox: Sandbox): Promise<string>;
}
