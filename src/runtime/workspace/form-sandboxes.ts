import { hasCode, PatchPilotError } from '../../core/errors.js';
import type { SandboxProvider } from '../../core/ports/sandbox.js';
import type { Place } from '../runs/place.js';
import { type Services, uncheckedSandboxes } from '../services.js';
import { readConcurrency } from '../settings/app-settings.js';
import type { Settings } from '../settings/settings.js';

/** Where the form's runs take place. It is asked for each, so that Docker can be started after the server. */
export class FormSandboxes {
  readonly #takesRuns: boolean;
  #hasWorked = false;

  constructor(private readonly services: Services) {
    this.#takesRuns = readConcurrency(services.settings.env) > 0;
  }

  async describe() {
    const sandboxProblem = this.#hasWorked ? null : await this.#usual().then(() => null, asProblem);
    const sandbox = sandboxProblem ? null : this.services.sandboxes.name;
    return { sandbox, sandboxProblem, exampleSandbox: sandbox ?? (this.#mayUseHost() ? 'local' : null) };
  }

  /** A sandbox on the host may use what is installed in the folder, as it does for the command line. */
  async forPlace({ folder, cloneUrl }: Place): Promise<SandboxProvider> {
    const { settings } = this.services;
    const usual = await this.#usual();
    return cloneUrl || settings.sandbox === 'docker' ? usual : this.#make(settings, folder);
  }

  /** An example's code is PatchPilot's own and no model adds to it, so it can do without Docker. */
  forExample(): Promise<SandboxProvider> {
    return this.#usual().catch(async (error) => {
      if (!hasCode(error, 'sandbox_unavailable') || !this.#mayUseHost()) throw error;
      const local = this.#make({ ...this.services.settings, sandbox: 'local' });
      await local.check();
      return local;
    });
  }

  /** Never against the operator's own choice. */
  #mayUseHost(): boolean {
    const { env, chosen } = this.services.settings;
    return this.#takesRuns && !env.PATCHPILOT_SANDBOX && !chosen.image;
  }

  #make(settings: Settings, folder?: string): SandboxProvider {
    const { log } = this.services;
    return uncheckedSandboxes(settings, { folder, log, tell: (text) => log.warn(text) });
  }

  async #usual(): Promise<SandboxProvider> {
    this.#hasWorked = false;
    if (!this.#takesRuns) {
      throw new PatchPilotError(
        'sandbox_unavailable',
        'This server starts no run of its own: its PATCHPILOT_CONCURRENCY is 0.',
        'Label an issue for the workers, or give the server a sandbox and raise that setting.',
      );
    }
    await this.services.sandboxes.check();
    this.#hasWorked = true;
    return this.services.sandboxes;
  }
}

function asProblem(error: unknown) {
  if (!hasCode(error, 'sandbox_unavailable', 'config_invalid')) throw error;
  return { code: error.code, message: error.message, remedy: error.remedy };
}
