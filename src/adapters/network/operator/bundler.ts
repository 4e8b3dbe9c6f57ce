import { definedOnly, inHome, textOf, type Variables } from './config.js';
import type { Registries } from './registries.js';

const SOURCE = "Bundler's mirror";

const keyOf = (host: string) => host.toUpperCase().replaceAll('.', '__').replaceAll('-', '___');

/** Bundler's file only looks like YAML: it has one `KEY: "value"` to a line. */
function userConfig(env: Variables): Record<string, string | undefined> {
  const lines = textOf(env.BUNDLE_USER_CONFIG ?? inHome(env, '.bundle/config')).matchAll(/^(\S+): (["']?)(.*)\2\r?$/gm);
  return Object.fromEntries([...lines].map(([, key, , value]) => [key, value]));
}

export function bundlerMirrors(env: Variables, registries: Registries): Record<string, string> {
  const settings = { ...userConfig(env), ...env };
  const mirrors = Object.entries(settings).flatMap(([key, value]) => {
    // A source's URL is no name for a shell variable, but Bundler also takes its host alone.
    const source = /^BUNDLE_MIRROR__(?:HTTPS?:\/\/)?(\w+)\/?$/.exec(key)?.[1];
    const url = source && registries.mirror(value, SOURCE);
    if (!url) return [];
    const login = settings[`BUNDLE_${keyOf(new URL(url).hostname)}`];
    if (login) registries.authorize(url, registries.basic(login.includes(':') ? login : `${login}:`), SOURCE);
    return [[`BUNDLE_MIRROR__${source}`, url] as const];
  });
  return definedOnly(Object.fromEntries(mirrors));
}
