import { parse } from 'smol-toml';
import { z } from 'zod';
import { definedOnly, inConfigHome, inHome, parsedFile, parseIni, textOf, type Variables, wordsOf } from './config.js';
import type { Registries } from './registries.js';

const uvSchema = z.object({
  'index-url': z.string().optional(),
  'extra-index-url': z.array(z.string()).default([]),
  index: z.array(z.object({ url: z.string(), default: z.boolean().optional() })).default([]),
});

/** Looks an option up as `pip install` would. */
export function pipConfig(env: Variables): (option: string) => string | undefined {
  const paths = [inHome(env, '.pip/pip.conf'), inConfigHome(env, 'pip/pip.conf'), env.PIP_CONFIG_FILE];
  const entries = paths.flatMap((path) => Object.entries(parseIni(textOf(path))));
  const file = Object.fromEntries(entries.map(([key, value]) => [key.replaceAll('_', '-'), value]));
  return (option) =>
    env[`PIP_${option.toUpperCase().replaceAll('-', '_')}`] ?? file[`install.${option}`] ?? file[`global.${option}`];
}

function uvIndexes(env: Variables): { main: string | undefined; extras: string[] } {
  const file = parsedFile(env.UV_CONFIG_FILE ?? inConfigHome(env, 'uv/uv.toml'), (text) => uvSchema.parse(parse(text)));
  const listed = (isDefault: boolean) =>
    file?.index.flatMap((index) => (Boolean(index.default) === isDefault ? index.url : [])) ?? [];
  const unnamed = (index: string) => index.replace(/^[\w.-]+=/, '');
  const main = env.UV_DEFAULT_INDEX ?? env.UV_INDEX_URL ?? listed(true)[0] ?? file?.['index-url'];
  const extras = [...wordsOf(env.UV_INDEX), ...wordsOf(env.UV_EXTRA_INDEX_URL), ...listed(false)];
  return { main: main && unnamed(main), extras: [...extras, ...(file?.['extra-index-url'] ?? [])].map(unnamed) };
}

/** Where only one of pip and uv has a mirror, the other gets it too: the repository chooses which one installs. */
export function pythonMirrors(env: Variables, registries: Registries): Record<string, string> {
  // An index's files lie beside its `simple` folder, and need the same password.
  const besideIndex = (url: string) => url.replace(/\/\+?simple\/?$/, '/');
  const mirrors = (source: string, ...urls: (string | undefined)[]) =>
    urls.flatMap((url) => registries.mirror(url, source, besideIndex) ?? []).join(' ');

  const pip = pipConfig(env);
  const uv = uvIndexes(env);
  const pipMain = mirrors("pip's index-url", pip('index-url'));
  const pipExtras = mirrors("pip's extra-index-url", ...wordsOf(pip('extra-index-url')));
  const uvMain = mirrors("uv's default index", uv.main);
  const uvExtras = mirrors("uv's indexes", ...uv.extras);
  const plain = wordsOf([pipMain, pipExtras, uvMain, uvExtras].join(' ')).filter((url) => url.startsWith('http:'));
  return definedOnly({
    PIP_INDEX_URL: pipMain || uvMain,
    PIP_EXTRA_INDEX_URL: pipExtras || uvExtras,
    PIP_TRUSTED_HOST: [...wordsOf(pip('trusted-host')), ...plain.map((url) => new URL(url).host)].join(' '),
    UV_INDEX_URL: uvMain || pipMain,
    UV_EXTRA_INDEX_URL: uvExtras || pipExtras,
  });
}
