import { appendFileSync, chmodSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pino } from 'pino';
import { run } from 'probot';
import { assetUrl } from '../core/assets.js';
import { readAddress } from '../runtime/app-settings.js';
import { enterpriseSettings } from '../runtime/enterprise.js';
import type { Environment } from '../runtime/environment.js';
import { cannotListen } from './server.js';

/** Probot's page that registers the App from `app.yml`. The credentials go into the `.env` in `folder`. */
export async function startSetupPage(env: Environment, folder: string, tell: (message: string) => void) {
  const { host, port } = readAddress(env);
  const envFile = join(folder, '.env');
  // Probot's own writer drops the comments and quotes of an existing file, and leaves the key readable to all.
  const updateEnv = (values: NodeJS.ProcessEnv) => {
    const lines = Object.entries(values).map(([name, value]) => `\n${name}=${asEnvValue(String(value))}`);
    appendFileSync(envFile, `${lines.join('')}\n`, { mode: 0o600 });
    chmodSync(envFile, 0o600);
    tell(`The App is registered, and its credentials are in ${envFile}. Stop this process and start it again.`);
    return values;
  };

  // The page takes `app.yml` from the working directory, and these from the process's own environment. Left to
  // itself it would download a relay and send every webhook through a public service.
  process.chdir(fileURLToPath(assetUrl('..')));
  Object.assign(process.env, { NO_SMEE_SETUP: 'true', NODE_ENV: 'development' }, enterpriseSettings(env));
  for (const name of ['WEBHOOK_PROXY_URL', 'GH_ORG', 'GHE_HOST']) if (env[name]) process.env[name] = env[name];

  const options = { env: { HOST: host, PORT: String(port) }, log: pino({ level: 'silent' }), updateEnv };
  const server = await run(() => {}, options).catch((cause) => Promise.reject(cannotListen(cause)));
  tell(`No GitHub App is registered yet (APP_ID is not set). Register one at http://${host}:${server.port}/probot`);
  tell('GitHub must be able to reach this server: open the page through its public address or a tunnel.');
  return server;
}

/** In a `.env`, any line end would start another setting, and a bare `#` a comment. */
function asEnvValue(value: string): string {
  const line = value.replace(/\r\n|[\r\n\u2028\u2029]/g, '\\n');
  return line.includes('#') ? `'${line}'` : line;
}
