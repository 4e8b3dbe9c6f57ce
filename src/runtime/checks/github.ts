import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { z } from 'zod';
import { assetUrl } from '../../core/assets.js';
import { hasCode } from '../../core/errors.js';
import { githubUser } from '../github/github-user.js';
import { readAppSettings, readWorkerSettings } from '../settings/app-settings.js';
import type { Environment } from '../settings/environment.js';
import { absent, failed, ok, type Probe, warning } from './finding.js';

const PATIENCE = { seconds: 15, ifSilent: 'Check the network, and GITHUB_API_URL if it is set.' };
const LEVELS = ['read', 'write', 'admin'];
const manifestSchema = z.object({ default_permissions: z.record(z.string(), z.string()) });

/** GitHub's client is slow to load, and without a token or an App there is nothing to ask. */
const identities = () => import('../../adapters/github/identity.js');

export const tokenProbe = (env: Environment): Probe => ({
  name: 'github',
  ...PATIENCE,
  async run(signal) {
    const user = await githubUser(env, signal);
    const renew = 'Set GITHUB_TOKEN to a current token, or run `gh auth login`.';
    if (!user.token) return absent('There is no token, so no pull request is opened or private issue read.', renew);
    const source = ['GITHUB_TOKEN', 'GH_TOKEN'].find((name) => env[name]) ?? "gh's token";
    const identity = await (await identities()).identifyUser(user, signal);
    if (!identity) return failed(`GitHub refuses ${source}.`, renew);
    const { login, scopes } = identity;
    const works = login ? `${source} belongs to ${login}.` : `${source} is that of a workflow or an App.`;
    const canPush = scopes === null || scopes.includes('repo') || scopes.includes('public_repo');
    return canPush ? ok(works) : warning(`${works} It cannot open pull requests.`, 'Give it the scope `repo`.');
  },
});

export const appProbe = (env: Environment, folder: string): Probe => ({
  name: 'app',
  ...PATIENCE,
  async run(signal) {
    if (env.APP_ID === undefined)
      return absent('No GitHub App is set. The command line needs none.', '`patchpilot serve` registers one.');
    if (!/^\d+$/.test(env.APP_ID) && !env.PRIVATE_KEY && !env.PRIVATE_KEY_PATH)
      return absent(
        "APP_ID is not a GitHub App's number, so it is taken for another program's.",
        'The command line needs no App.',
      );
    const app = await (await identities()).identifyApp(readWorkerSettings(env, folder), signal);
    const works = `GitHub knows the App as ${app.slug}.`;
    const lacking = await permissionsBeyond(app.permissions);
    if (lacking.length > 0)
      return failed(`${works} It lacks ${lacking.join(', ')}.`, "Grant them in the App's settings on GitHub.");
    try {
      readAppSettings(env, folder);
    } catch (error) {
      if (!hasCode(error, 'config_invalid')) throw error;
      return warning(`${works} A worker can start, but not \`serve\`: ${error.message}`, error.remedy);
    }
    return app.installations === 0 ? warning(`${works} It is installed nowhere.`, 'Install it on GitHub.') : ok(works);
  },
});

async function permissionsBeyond(granted: Readonly<Record<string, string | undefined>>): Promise<string[]> {
  const { default_permissions } = manifestSchema.parse(parse(await readFile(assetUrl('../app.yml'), 'utf8')));
  return Object.entries(default_permissions)
    .filter(([name, level]) => LEVELS.indexOf(granted[name] ?? '') < LEVELS.indexOf(level))
    .map(([name, level]) => `${name}: ${level}`);
}
