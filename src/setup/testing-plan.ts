import { titleOf } from '../core/text.js';
import { detectToolchain, FALLBACK_IMAGE, findLintCommands, type Project } from '../toolchains/index.js';
import type { Shell } from '../toolchains/toolchain.js';
import type { RepositorySettings } from './settings.js';

const MAX_COMMAND_LENGTH = 200;

/** Nothing is run, so whatever a toolchain looks up is not installed. */
const EMPTY_SHELL: Shell = { exec: async () => ({ exitCode: 127, output: '', durationMs: 0 }) };

/** How a run would set a project up and test it. Its commands are for people to read. */
export interface TestingPlan {
  toolchain: string | null;
  image: string;
  install: string[];
  test: string | null;
  lint: string[];
}

/** From the files alone. A run may still prefer a runner that it finds installed. */
export async function planTesting(project: Project, settings: RepositorySettings): Promise<TestingPlan> {
  const toolchain = detectToolchain(project);
  const image = settings.image ?? { name: (await toolchain?.image(project)) ?? FALLBACK_IMAGE };
  const install = settings.setupCommands ?? (await toolchain?.install(project))?.commands ?? [];
  const test = settings.testCommand ?? (await toolchain?.findTestCommand(project, EMPTY_SHELL));
  const lint = settings.lintCommand ? [settings.lintCommand] : await findLintCommands(project);
  return {
    toolchain: toolchain?.name ?? null,
    image: 'name' in image ? image.name : image.dockerfile,
    install: install.map(forPeople),
    test: test ? forPeople(test) : null,
    lint: lint.map(forPeople),
  };
}

const forPeople = (command: string) =>
  command.includes('PATCHPILOT_PROBES') ? 'compile and run each test file' : titleOf(command, MAX_COMMAND_LENGTH);
