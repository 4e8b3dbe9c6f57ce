import { invalidSetting, textOf, type Variables } from './config.js';
import { npmConfig } from './npm.js';
import { pipConfig } from './python.js';

const BUNDLE_VARIABLES = [
  ...['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'],
  ...['GIT_SSL_CAINFO', 'CARGO_HTTP_CAINFO'],
];

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[\w\s+/=]+-----END CERTIFICATE-----/g;

/** The certificates in the operator's CA bundles. Nothing else is taken from them: such a file may also hold a key. */
export function readCertificates(env: Variables): string[] {
  const named = [
    ...BUNDLE_VARIABLES.map((name) => [env[name], name] as const),
    [npmConfig(env).cafile, "npm's cafile"] as const,
    [pipConfig(env)('cert'), "pip's cert"] as const,
  ];
  const certificates = [...new Map(named)].flatMap(([path, source]) => {
    const found = path ? textOf(path).match(CERTIFICATE) : [];
    if (found) return found;
    const remedy = 'Point it at a readable PEM file, or unset it.';
    throw invalidSetting(source, `names ${path}, where no certificate could be read`, remedy);
  });
  return [...new Set(certificates)];
}
