import { appendFile, chmod, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { isTracked } from '../../adapters/git/user-repository.js';
import { siteOf } from '../../adapters/github/site.js';
import { assetUrl } from '../../core/assets.js';
import { messageOf, PatchPilotError } from '../../core/errors.js';
import { newSecret } from '../access/sign-ins.js';
import { readApiUrl } from '../settings/app-settings.js';
import { withValues } from '../settings/env-file.js';
import { type Environment, findEnvFiles } from '../settings/environment.js';

const TIMEOUT_MS = 30_000;

const appSchema = z.object({
  id: z.int(),
  name: z.string(),
  html_url: z.url({ protocol: /^https?$/ }),
  pem: z.string(),
  webhook_secret: z.string(),
});

const AGAIN = 'Begin again at /setup.';

/** GitHub's manifest flow: the browser takes `app.yml` there, and brings back a code for the new App's credentials. */
export class Registration {
  readonly #apiUrl: string;
  /** Proves that a code belongs to a registration that was begun here, and is not someone else's App. */
  readonly #state = newSecret();

  constructor(
    private readonly env: Environment,
    private readonly folder: string,
  ) {
    this.#apiUrl = registrationApiUrl(env);
  }

  async begin(asked: { webhookUrl: string; returnUrl: string; organization: string | undefined }) {
    const { webhookUrl, returnUrl, organization = this.env.GH_ORG } = asked;
    // GitHub hands the key out once, so it must be certain beforehand that it can be kept.
    await this.#envFile();
    const manifest = parse(await readFile(assetUrl('../app.yml'), 'utf8'));
    const github = githubOriginOf(this.env);
    const owner = encodeURIComponent(organization ?? '');
    // GitHub requires a home page and shows it to everyone, so it is not this server.
    const home = { url: `${github}/${owner}` };
    return {
      action: `${github}${owner && `/organizations/${owner}`}/settings/apps/new?state=${this.#state}`,
      manifest: JSON.stringify({ ...home, ...manifest, hook_attributes: { url: webhookUrl }, redirect_url: returnUrl }),
    };
  }

  async finish({ code, state }: { code: string; state: string }) {
    if (state !== this.#state)
      throw new PatchPilotError('usage', 'This server did not begin that registration, or has restarted since.', AGAIN);
    const { path, text: earlier } = await this.#envFile();
    const app = await this.#convert(code);
    const text = withValues(earlier, {
      APP_ID: String(app.id),
      PRIVATE_KEY: app.pem.trim().replace(/\r?\n/g, '\\n'),
      WEBHOOK_SECRET: app.webhook_secret,
    });
    await writeFile(path, text).catch((cause) => Promise.reject(cannotKeep(path, messageOf(cause))));
    return { name: app.name, installUrl: `${app.html_url}/installations/new`, envFile: path };
  }

  async #convert(code: string): Promise<z.infer<typeof appSchema>> {
    try {
      const reply = await fetch(`${this.#apiUrl}/app-manifests/${code}/conversions`, {
        method: 'POST',
        headers: { accept: 'application/vnd.github+json' },
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      if (!reply.ok) throw new Error(`it answered ${reply.status}`);
      const app = appSchema.safeParse(await reply.json().catch(() => null));
      if (app.success) return app.data;
      throw new Error('its answer holds none');
    } catch (cause) {
      const message = `GitHub did not hand over the App's credentials: ${messageOf(cause)}.`;
      throw new PatchPilotError('github_failed', message, `A code works once, and for an hour. ${AGAIN}`);
    }
  }

  /** The one that the next start will read. It can be written, and only by this user. */
  async #envFile(): Promise<{ path: string; text: string }> {
    const { dotEnv } = await findEnvFiles(this.env, this.folder, () => {});
    const { path = join(this.folder, '.env'), text = '' } = dotEnv ?? {};
    if (await isTracked(path)) throw cannotKeep(path, 'git tracks it');
    try {
      await appendFile(path, '', { mode: 0o600 });
      await chmod(path, 0o600);
      return { path, text };
    } catch (cause) {
      throw cannotKeep(path, messageOf(cause));
    }
  }
}

const cannotKeep = (path: string, why: string) =>
  new PatchPilotError(
    'config_invalid',
    `The App's credentials cannot be kept in ${path}: ${why}.`,
    'Start the server in a folder of its own, which you may write to.',
  );

/** Probot's names for another GitHub serve here too. */
function registrationApiUrl(env: Environment): string {
  const probots = env.GHE_HOST && `${env.GHE_PROTOCOL ?? 'https'}://${env.GHE_HOST}/api/v3`;
  return readApiUrl({ GITHUB_API_URL: env.GITHUB_API_URL ?? probots });
}

/** Where the browser is sent. */
export const githubOriginOf = (env: Environment) => siteOf(registrationApiUrl(env)).web.origin;
