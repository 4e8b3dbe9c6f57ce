import { stat } from 'node:fs/promises';
import { redactLookalikes } from '../../core/redact.js';
import { shellQuote } from '../../core/text.js';
import { redactorFor } from '../logger.js';
import { type Environment, environmentFrom, findEnvFiles } from '../settings/environment.js';
import type { Settings } from '../settings/settings.js';
import { type Finding, findingOf, ok, type Probe, warning } from './finding.js';
import { appProbe, tokenProbe } from './github.js';
import { gitProbe, sandboxProbe } from './machine.js';
import { keysProbe, modelProbe } from './model.js';
import { repositoryProbe } from './repository.js';

export type Check = { name: string } & Finding;

export interface CheckRequest {
  env: Environment;
  /** The variables that flags stand for. */
  flags: Environment;
  cwd: string;
  /** The project's. */
  folder: string;
  settingsFrom(env: Environment): Settings;
  signal: AbortSignal;
}

/** All probes run at once. Their findings come in a fixed order, each as soon as those before it are known. */
export async function* runChecks(request: CheckRequest): AsyncIterable<Check> {
  const { cwd, folder, signal } = request;
  const read: { settings?: Settings } = {};
  const onSettings = await findingOf(settingsProbe(request, read), signal);
  const { settings } = read;
  const redact = redactorFor(settings?.env ?? request.env, settings?.network.secrets);
  const hidden = (text: string) => redactLookalikes(redact(text));
  const checkOf = (name: string, { status, message, remedy }: Finding): Check => ({
    name,
    status,
    message: hidden(message),
    remedy: remedy && hidden(remedy),
  });
  yield checkOf('settings', onSettings);

  // Without settings, the others would test something that the user has not asked for.
  const probes = settings
    ? [
        gitProbe,
        sandboxProbe(settings),
        repositoryProbe(folder, settings),
        keysProbe(settings.env),
        modelProbe(settings),
        tokenProbe(settings.env),
        appProbe(settings.env, cwd),
      ]
    : [gitProbe];
  const checks = probes.map(async (probe) => checkOf(probe.name, await findingOf(probe, signal)));
  // Those that are never awaited, after Ctrl+C, must not end the process.
  void Promise.allSettled(checks);
  yield* checks;
}

const settingsProbe = ({ env, flags, cwd, settingsFrom }: CheckRequest, read: { settings?: Settings }): Probe => ({
  name: 'settings',
  seconds: 30,
  ifSilent: 'See that .env is a file that can be read.',
  async run() {
    const warnings: string[] = [];
    const warn = (message: string) => warnings.push(message);
    const files = await findEnvFiles(env, cwd, warn);
    read.settings = settingsFrom(await environmentFrom(flags, env, files, warn));

    const { dotEnv, userFile } = files;
    const paths = [dotEnv, userFile].flatMap((file) => file?.path ?? []);
    const sources = `From the environment${paths.map((path) => `, then ${path}`).join('') || ' alone'}.`;
    if (warnings.length > 0) {
      const remedy = 'Correct that, or keep your settings with `patchpilot configure`.';
      return warning([sources, ...warnings].join(' '), remedy);
    }
    const isShared = userFile && process.platform !== 'win32' && ((await stat(userFile.path)).mode & 0o077) !== 0;
    return isShared
      ? warning(`${sources} Others can read your file.`, `Run \`chmod 600 ${shellQuote(userFile.path)}\`.`)
      : ok(sources);
  },
});
