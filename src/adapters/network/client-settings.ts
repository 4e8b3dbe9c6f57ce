import { rootCertificates } from 'node:tls';
import { mavenSettings, TRUST_STORE_PASSWORD, trustStore } from './java-settings.js';
import type { Mirrors } from './options.js';
import type { Passage } from './passage.js';

const LOOPBACK = '127.0.0.1';

const PROXY_VARIABLES = [
  ...['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY'],
  // Yarn 2 and later read only their own.
  ...['YARN_HTTP_PROXY', 'YARN_HTTPS_PROXY'],
];

/** Some would fall back on the first two, unless a file of the image's names another bundle. */
const BUNDLE_VARIABLES = [
  ...['SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'PIP_CERT', 'CURL_CA_BUNDLE', 'GIT_SSL_CAINFO'],
  ...['CARGO_HTTP_CAINFO', 'BUNDLE_SSL_CA_CERT', 'COMPOSER_CAFILE', 'npm_config_cafile'],
];

/** Enough to get over a dropped connection. By default, some wait for minutes on a host that is down. */
const SHORT_RETRIES = {
  npm_config_fetch_retries: '2',
  npm_config_fetch_retry_mintimeout: '500',
  npm_config_fetch_retry_maxtimeout: '2000',
  YARN_HTTP_RETRY: '2',
  PIP_RETRIES: '2',
  UV_HTTP_RETRIES: '2',
  CARGO_NET_RETRY: '1',
  BUNDLE_RETRY: '1',
};

function javaOptions(port: number, trustStorePath: string | null): string {
  const properties = [
    ...['http', 'https'].flatMap((scheme) => [`${scheme}.proxyHost=${LOOPBACK}`, `${scheme}.proxyPort=${port}`]),
    'http.nonProxyHosts=',
  ];
  if (trustStorePath) {
    const path = /\s/.test(trustStorePath) ? `"${trustStorePath}"` : trustStorePath;
    const store = 'javax.net.ssl.trustStore';
    properties.push(`${store}=${path}`, `${store}Type=JKS`, `${store}Password=${TRUST_STORE_PASSWORD}`);
  }
  return properties.map((property) => `-D${property}`).join(' ');
}

function cargoConfig(index: string): string {
  return `[source.crates-io]\nreplace-with = "mirror"\n\n[source.mirror]\nregistry = ${JSON.stringify(index)}\n`;
}

/** With no `certificates` to add, programs keep to the image's own. */
export function clientSettings(
  { port, folder }: Parameters<Passage['clientSettings']>[0],
  mirrors: Mirrors,
  certificates: readonly string[],
): ReturnType<Passage['clientSettings']> {
  const files: { path: string; bytes: Buffer }[] = [];
  const place = (path: string, content: string | Buffer) => {
    files.push({ path, bytes: Buffer.from(content) });
    return `${folder}/${path}`;
  };
  const allSetTo = (names: string[], value: string) => Object.fromEntries(names.map((name) => [name, value]));

  const hasCertificates = certificates.length > 0;
  const trusted = [...rootCertificates, ...certificates];
  const npmrc = Object.entries(mirrors.npmrc).map(([key, value]) => `${key}=${value}\n`);
  const env = {
    ...allSetTo(PROXY_VARIABLES, `http://${LOOPBACK}:${port}`),
    // A mirror on loopback is on the worker's, so not even that is reached directly.
    ...allSetTo(['no_proxy', 'NO_PROXY'], ''),
    NODE_USE_ENV_PROXY: '1',
    ...SHORT_RETRIES,
    ...mirrors.env,
    ...(hasCertificates && allSetTo(BUNDLE_VARIABLES, place('authorities.pem', `${trusted.join('\n')}\n`))),
    // A file, because a scope's key is no name for a shell variable, and so that the project's own file still wins.
    ...(npmrc.length > 0 && { npm_config_globalconfig: place('npmrc', npmrc.join('')) }),
    ...(mirrors.cargo && { PATCHPILOT_CARGO_CONFIG: place('cargo.toml', cargoConfig(mirrors.cargo)) }),
    PATCHPILOT_MAVEN_SETTINGS: place('maven.xml', mavenSettings(LOOPBACK, port, mirrors.maven)),
    JAVA_TOOL_OPTIONS: javaOptions(port, hasCertificates ? place('authorities.jks', trustStore(trusted)) : null),
  };
  return { env, files };
}
