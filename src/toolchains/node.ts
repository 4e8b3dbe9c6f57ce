import { z } from 'zod';
import { shellQuote } from '../core/text.js';
import { parseJsonObject } from './json.js';
import type { Project } from './project.js';
import type { Toolchain } from './toolchain.js';

const manifestSchema = z.looseObject({ scripts: z.record(z.string(), z.unknown()).optional() });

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

export const node: Toolchain = {
  name: 'node',
  image: async () => 'node:22-bookworm',
  install: async () => ({ commands: [], again: [] }),
  installInputs: /(^|\/)package\.json$/,
  markerFiles: /^package\.json$/,
  sourceFiles: /\.[cm]?[jt]sx?$/,
  async findTestCommand(project) {
    const script = (await readManifest(project)).scripts?.test;
    return typeof script === 'string' && !isPlaceholder(script) ? 'npm test' : 'node --test';
  },
  commandForFiles: (files) => `node --test ${files.map((file) => shellQuote(`./${file}`)).join(' ')}`,
  lint: {
  async findCommands(project) {
    const manifest = await readManifest(project);
    const scripts = Object.entries(manifest.scripts ?? {}).filter(([name]) => LINT_SCRIPT.test(name));
    const isConfigured = ({ settings, manifestKey }: (typeof LINTERS)[number]) =>
      (manifestKey !== undefined && manifestKey in manifest) ||
      project.paths.some((path) => settings.test(path));
    const unscripted = LINTERS.filter(
      (linter) => isConfigured(linter) && !scripts.some(([, text]) => String(text).includes(linter.name)),
    );
    return [
      ...scripts.map(([name]) => `npm run ${name}`),
      ...unscripted.map(({ name, args }) => `npm exec --offline --call '${name} ${args}'`),
    ];
  },
  settings:
    /^(\.(eslint|prettier)(rc(\.\w+)?|ignore)|(eslint|prettier)\.config\.\w+|biome\.jsonc?|\.editorconfig)$/,
},
};

async function readManifest(project: Project): Promise<z.infer<typeof manifestSchema>> {
  return manifestSchema.safeParse(parseJsonObject(await project.text('package.json'))).data ?? {};
}

/** A script that only prints and exits, like the one that `npm init` writes. */
function isPlaceholder(script: string): boolean {
  return script
    .replace(/"[^"]*"|'[^']*'/g, '""')
    .split(/[;&|\n]+/)
    .every((step) => /^\s*((echo|exit|true|false|:)(\s|$)|$)/.test(step));
}
