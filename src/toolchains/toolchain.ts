import type { Sandbox } from '../core/ports/sandbox.js';
import type { Project } from './project.js';
import type { Upgrader } from './upgrades.js';

/** Where a toolchain looks up what is installed. */
export type Shell = Pick<Sandbox, 'exec'>;

/** One part of a repository that holds several: a workspace, a crate, a module. */
export interface Package {
  /** From the root of the tree; empty for the root. */
  folder: string;
  /** The folders of the repository's other packages that it uses, in its tests too. */
  dependsOn: string[];
}

/** How to get a project's dependencies. Commands are POSIX `sh`; each runs in the workspace, with network. */
export interface Install {
  /** They leave what tests need in the workspace or in HOME. None, where there is nothing to fetch. */
  commands: string[];
  /** For a patch that changes `installInputs`, on top of what is installed. They let the lock file follow the manifest. */
  again: string[];
  /** Succeeds where the image or the user's folder has brought the dependencies, and `commands` are not needed. */
  isPresent?: string;
  /** The project's own scripts that `commands` set off. If they build from the source, a patch has them run again. */
  ownScripts?: string;
}

/** All that PatchPilot knows about setting up and testing one language. Reading results is the runners' job. */
export interface Toolchain {
  readonly name: string;
  /** Files at the root that declare a project. */
  readonly markerFiles: RegExp;
  readonly sourceFiles: RegExp;
  /** The language's official image, at the version that the project asks for. */
  image(project: Project): Promise<string>;
  install(project: Project): Promise<Install>;
  /** Commands that make ready whichever of the language's package managers the user's own `setup` calls. */
  supplyTools?(project: Project, setup: string): Promise<string[]>;
  /** The paths whose content decides what an install gives: manifests, lock files, a native extension's source. */
  readonly installInputs: RegExp;
  /** One line of shell that goes before every command, to find what was installed. It is harmless where nothing was. */
  readonly profile?: string;
  /** Tells the tools that there is no network, so that they neither try nor wait. */
  readonly offlineEnv?: Readonly<Record<string, string>>;
  /** The command that builds and then runs the whole suite. The sandbox holds what was installed, and has no network. */
  findTestCommand(project: Project, sandbox: Shell): Promise<string | null>;
  /** Runs test files that the repository's own command passes over. */
  commandForFiles?(files: readonly string[]): string;
  /** None, or just one, where the repository is a single package. */
  packages?(project: Project): Promise<Package[]>;
  /** Without one, a migration takes the manifests as they are. */
  readonly upgrader?: Upgrader;
  readonly lint?: {
    /** The linters and format checks that the project configures. None may change a file or reach the network. */
    findCommands(project: Project): Promise<string[]>;
    /** The names of files that hold nothing but settings for those. */
    settings: RegExp;
  };
}
