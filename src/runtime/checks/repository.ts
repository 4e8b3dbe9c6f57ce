import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { planTesting } from '../../setup/testing-plan.js';
import { projectOf } from '../../toolchains/index.js';
import { readableFolder } from '../runs/readable-folder.js';
import { settingsFor } from '../settings/repository-settings.js';
import type { Settings } from '../settings/settings.js';
import { absent, failed, ok, type Probe, warning } from './finding.js';

const IN_A_PROJECT = "Run this in a project's folder, or name one with --repo.";
/** By toolchain. Any one of a row will do. */
const PROGRAMS: Readonly<Record<string, readonly string[]>> = {
  node: ['node'],
  python: ['python3', 'python'],
  ruby: ['ruby'],
  php: ['php'],
  java: ['java'],
  c: ['cc', 'c++', 'gcc', 'g++', 'clang'],
  go: ['go'],
  rust: ['cargo'],
};

export const repositoryProbe = (folder: string, operator: Settings): Probe => ({
  name: 'repository',
  seconds: 60,
  ifSilent: IN_A_PROJECT,
  async run(signal) {
    const isNoProject = [operator.env.HOME, homedir(), dirname(folder)].includes(folder);
    const tree = isNoProject && !existsSync(join(folder, '.git')) ? null : await readableFolder(folder, signal);
    if (!tree?.entries.size) return absent(`${folder} is no project.`, IN_A_PROJECT);

    const { settings } = await settingsFor(tree, operator);
    const { toolchain, image, test } = await planTesting(projectOf(tree, settings.build), settings);
    if (!test) {
      const remedy = `Set \`test\` in .github/patchpilot.yml, or pass --test-command. ${toolchain ? '' : IN_A_PROJECT}`;
      return warning(`No way to run the tests was found in ${folder}.`, remedy.trim());
    }
    const tested = `${toolchain ? `The toolchain is ${toolchain}. ` : ''}The tests run with \`${test}\``;
    if (operator.sandbox === 'docker') return ok(`${tested}, in ${image}.`);

    const programs = PROGRAMS[toolchain ?? ''] ?? [];
    if (programs.length === 0 || programs.some((program) => isOnPath(program, operator.env.PATH)))
      return ok(`${tested}, with this machine's tools.`);
    // A command of the repository's own may need none of them.
    return (settings.testCommand ? warning : failed)(
      `${tested}, but there is no ${programs[0]} on PATH.`,
      `Install ${programs[0]}, or set PATCHPILOT_SANDBOX=docker, which brings its own.`,
    );
  },
});

const isOnPath = (program: string, path = '') =>
  path.split(delimiter).some((folder) => ['', '.exe'].some((ending) => existsSync(join(folder, program + ending))));
