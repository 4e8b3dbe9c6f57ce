import type { ImageSource, Service } from '../core/ports/sandbox.js';
import type { BuildChoice } from '../core/task.js';

/** What the user and the repository say about running its tests. `null` leaves the choice to the toolchain. */
export interface RepositorySettings {
  image: ImageSource | null;
  setupCommands: readonly string[] | null;
  testCommand: string | null;
  lintCommand: string | null;
  build: BuildChoice;
  env: Readonly<Record<string, string>>;
  services: readonly Service[];
  protectedPaths: readonly string[];
}

export const NO_SETTINGS: RepositorySettings = {
  image: null,
  setupCommands: null,
  testCommand: null,
  lintCommand: null,
  build: 'auto',
  env: {},
  services: [],
  protectedPaths: [],
};
