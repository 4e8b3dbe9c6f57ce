import { createHash } from 'node:crypto';
import { transform, version } from 'esbuild';

const OPTIONS = {
  loader: 'ts',
  format: 'esm',
  target: 'node20',
  sourcemap: 'inline',
  tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } },
};

/** Strips the types for jest, which starts workers too often to load the TypeScript compiler in each. */
export default {
  getCacheKeyAsync: async (source, path) =>
    createHash('sha256')
      .update(JSON.stringify([version, OPTIONS, path, source]))
      .digest('hex'),
  processAsync: (source, path) => transform(source, { ...OPTIONS, sourcefile: path }),
};
