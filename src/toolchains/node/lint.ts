import type { Toolchain } from '../toolchain.js';
import { launcherOf } from './managers.js';
import { readManifest } from './manifest.js';
import { invocationOf, stepsOf } from './steps.js';

const LINT_SCRIPT = /^(lint|(format|fmt|prettier)[:-]check|check[:-](format|fmt|prettier))$/;
const LINTERS = [
  { name: 'eslint', settings: /^(\.eslintrc(\.\w+)?|eslint\.config\.\w+)$/, manifestKey: 'eslintConfig', args: '.' },
  { name: 'biome', settings: /^biome\.jsonc?$/, args: 'check .' },
  {
    name: 'prettier',
    settings: /^(\.prettierrc(\.\w+)?|prettier\.config\.\w+)$/,
    manifestKey: 'prettier',
    args: '--check .',
  },
];
/** These need no settings, and often show only as a step of the `test` script, which the test command leaves out. */
const LINT_STEP = /^(xo|(semi|ts-)?standard|jshint|oxlint)( (?!.*--fix)|$)/;

export const lint: NonNullable<Toolchain['lint']> = {
  async findCommands(project) {
    const manifest = await readManifest(project);
    const launcher = await launcherOf(project, manifest);
    const scripts = Object.entries(manifest.scripts).filter(([name]) => LINT_SCRIPT.test(name));
    const isScripted = (linter: string) => scripts.some(([, text]) => text.includes(linter));
    const isConfigured = ({ settings, manifestKey }: (typeof LINTERS)[number]) =>
      (manifestKey !== undefined && manifestKey in manifest) || project.paths.some((path) => settings.test(path));
    const configured = LINTERS.filter((linter) => isConfigured(linter) && !isScripted(linter.name));
    const steps = [manifest.scripts.pretest, manifest.scripts.test, manifest.scripts.posttest]
      .flatMap((script) => stepsOf(script ?? ''))
      .filter(({ text }) => LINT_STEP.test(invocationOf(text)) && !isScripted(text));
    return [
      ...scripts.map(([name]) => launcher.script(name)),
      ...configured.map(({ name, args }) => launcher.line(`${name} ${args}`)),
      ...steps.map(({ text }) => launcher.line(text)),
    ];
  },
  settings: /^(\.(eslint|prettier)(rc(\.\w+)?|ignore)|(eslint|prettier|xo)\.config\.\w+|biome\.jsonc?|\.editorconfig)$/,
};
