import { tmpdir } from 'node:os';
import { gitIn, lineOf } from '../../adapters/git/git.js';
import { createLogger } from '../logger.js';
import { openSandboxes } from '../services.js';
import type { Settings } from '../settings/settings.js';
import { failed, ok, type Probe, warning } from './finding.js';

/** The first to take its configuration from GIT_CONFIG_COUNT. */
const LEAST_GIT = [2, 31] as const;

export const gitProbe: Probe = {
  name: 'git',
  seconds: 10,
  ifSilent: 'See whether `git version` answers.',
  async run(signal) {
    const version = lineOf(await gitIn(tmpdir(), {}, signal).run(['version']));
    const [major = 0, minor = 0] = /(\d+)\.(\d+)/.exec(version)?.slice(1).map(Number) ?? [];
    const isRecent = (major - LEAST_GIT[0] || minor - LEAST_GIT[1]) >= 0;
    return isRecent ? ok(version) : failed(`${version} is too old.`, `Install git ${LEAST_GIT.join('.')} or later.`);
  },
};

export const sandboxProbe = (settings: Settings): Probe => ({
  name: 'sandbox',
  seconds: 20,
  ifSilent: settings.sandbox === 'docker' ? 'Restart Docker, and see that `docker info` answers.' : 'Try again.',
  async run() {
    const warnings: string[] = [];
    const log = createLogger('silent', String, { write() {} });
    await openSandboxes(settings, { log, tell: (message) => warnings.push(message.replace(/^Warning: /, '')) });
    const works = `${settings.sandbox} works.`;
    if (warnings.length === 0) return ok(works);
    const remedy =
      settings.sandbox === 'docker'
        ? 'Runs go on all the same. docs/setup.md says what the engine needs.'
        : 'For code that you do not trust, set PATCHPILOT_SANDBOX=docker.';
    return warning([works, ...warnings].join(' '), remedy);
  },
});
