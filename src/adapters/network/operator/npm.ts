import { definedOnly, inHome, parseIni, textOf, type Variables } from './config.js';
import type { Registries } from './registries.js';

const SOURCE = "npm's configuration";

/** The variables over the user's file. A line that needs an unset variable is left out. */
export function npmConfig(env: Variables): Record<string, string> {
  const fromVariables = Object.entries(env).flatMap(([name, value]) => {
    const key = /^npm_config_(.+)$/i.exec(name)?.[1];
    return key && value ? [[key.startsWith('//') ? key : key.toLowerCase(), value] as const] : [];
  });
  const variables = Object.fromEntries(fromVariables);
  const fromFile = Object.entries(parseIni(textOf(variables.userconfig ?? inHome(env, '.npmrc'))))
    .map(([key, value]) => [key, value.replace(/\$\{(\w+)\??\}/g, (whole, name) => env[name] ?? whole)] as const)
    .filter(([, value]) => !value.includes('${'));
  return { ...Object.fromEntries(fromFile), ...variables };
}

function authorizationAt(config: Record<string, string>, place: string, registries: Registries): string | undefined {
  const [token, login, user, password] = ['_authToken', '_auth', 'username', '_password'].map(
    (field) => config[`${place}:${field}`],
  );
  const decoded = (text: string) => Buffer.from(text, 'base64').toString();
  if (token) return `Bearer ${token}`;
  if (login) return registries.basic(decoded(login));
  return user && password ? registries.basic(`${user}:${decoded(password)}`) : undefined;
}

export function npmMirrors(env: Variables, registries: Registries) {
  const config = npmConfig(env);
  const keys = Object.keys(config);
  const registryKeys = keys.filter((key) => /^(@[\w.-]+:)?registry$/.test(key));
  const npmrc = definedOnly(
    Object.fromEntries(registryKeys.map((key) => [key, registries.mirror(config[key], SOURCE)])),
  );
  const plain = Object.values(npmrc).flatMap((url) => (url.startsWith('http:') ? new URL(url) : []));

  for (const place of new Set(keys.flatMap((key) => /^(\/\/.+):\w+$/.exec(key)?.[1] ?? []))) {
    const authorization = authorizationAt(config, place, registries);
    // These lines name no scheme. A token goes in the clear only where the operator's own registry is set up so.
    const scheme = plain.some(({ host }) => `${place}/`.startsWith(`//${host}/`)) ? 'http:' : 'https:';
    if (authorization) registries.authorize(`${scheme}${place}`, authorization, SOURCE);
  }

  const own = (name: string) => (registries.mirror(env[name], name) ?? npmrc.registry)?.replace(/\/$/, '');
  return {
    npmrc,
    env: definedOnly({
      COREPACK_NPM_REGISTRY: own('COREPACK_NPM_REGISTRY'),
      YARN_NPM_REGISTRY_SERVER: own('YARN_NPM_REGISTRY_SERVER'),
      YARN_UNSAFE_HTTP_WHITELIST: plain.map(({ hostname }) => hostname).join(','),
    }),
  };
}
