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
  /** Runs test files that the repository's own command passes over. */
  commandForFiles(files: readonly string[]): string;
  /** The linters and format checks that the repository configures. None may change a file or reach the network. */
  findLintCommands(tree: BaseTree): Promise<string[]>;
  /** The names of files that hold nothing but settings for those. */
  readonly lintSettings: RegExp;
}
