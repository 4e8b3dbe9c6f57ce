import { join } from 'node:path';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { inHome, parsedFile, type Variables } from './config.js';
import type { Registries } from './registries.js';

const SOURCE = "Cargo's source replacement";

const text = z.string().optional();
const configSchema = z.object({
  source: z.record(z.string(), z.object({ 'replace-with': text, registry: text })).default({}),
  registries: z.record(z.string(), z.object({ index: text, token: text })).default({}),
});

/** The index that replaces Cargo's default registry. */
export function cargoMirror(env: Variables, registries: Registries): string | null {
  const home = env.CARGO_HOME ?? inHome(env, '.cargo');
  const read = (name: string) => parsedFile(home && join(home, name), (toml) => configSchema.parse(parse(toml)));
  const config = read('config') ?? read('config.toml');

  const chain = new Set(['crates-io']);
  for (const link of chain) chain.add(config?.source[link]?.['replace-with'] ?? link);
  const name = [...chain].slice(1).at(-1);
  if (!config || !name) return null;

  const variable = (field: string) => env[`CARGO_REGISTRIES_${name.toUpperCase().replaceAll('-', '_')}_${field}`];
  const index = config.source[name]?.registry ?? variable('INDEX') ?? config.registries[name]?.index ?? '';
  const protocol = index.startsWith('sparse+') ? 'sparse+' : '';
  // Crates are usually served from beside the index.
  const besideIndex = (url: string) => url.replace(/\/index\/?$/, '/');
  const url = registries.mirror(index.slice(protocol.length), SOURCE, besideIndex);
  if (!url) return null;

  const token =
    variable('TOKEN') ?? read('credentials.toml')?.registries[name]?.token ?? config.registries[name]?.token;
  if (token) registries.authorize(besideIndex(url), token, SOURCE);
  return `${protocol}${url}`;
}
