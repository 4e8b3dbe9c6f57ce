import { z } from 'zod';
import { parseJsonObject } from './json.js';
import type { Toolchain } from './toolchain.js';

const manifestSchema = z.object({ scripts: z.object({ test: z.string() }) });

export const node: Toolchain = {
  name: 'node',
  image: 'node:22-bookworm-slim',
  markerFiles: /^package\.json$/,
  sourceFiles: /\.[cm]?[jt]sx?$/,
  async findTestCommand(tree) {
    const file = await tree.read('package.json');
    const manifest = manifestSchema.safeParse(file && parseJsonObject(file.bytes.toString()));
    return manifest.success && !isPlaceholder(manifest.data.scripts.test) ? 'npm test' : 'node --test';
  },
};

/** A script that only prints and exits, like the one that `npm init` writes. */
function isPlaceholder(script: string): boolean {
  return script
    .replace(/"[^"]*"|'[^']*'/g, '""')
    .split(/[;&|\n]+/)
    .every((step) => /^\s*((echo|exit|true|false|:)(\s|$)|$)/.test(step));
}
