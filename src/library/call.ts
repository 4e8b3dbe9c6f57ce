import { requireFolder } from '../runtime/runs/place.js';
import type { Watcher } from '../runtime/runs/traced-run.js';
import { type Services, userServices } from '../runtime/services.js';
import { loadEnvironment, mergeSources } from '../runtime/settings/environment.js';
import { readSettings } from '../runtime/settings/settings.js';
import type { CommonOptions, RunEvent } from './api.js';
import { publicEvents } from './events.js';

export interface Call extends Watcher {
  services: Services;
  folder: string;
  tell(message: string): void;
}

/** What `run` and `verify` share: the settings, the sandboxes, and the caller's signal and listener. */
export async function withCall<T>(
  options: CommonOptions & { repo: string },
  work: (call: Call) => Promise<T>,
): Promise<T> {
  const listenerFailed = new AbortController();
  const signal = AbortSignal.any([listenerFailed.signal, ...(options.signal ? [options.signal] : [])]);
  // Thrown into the engine, the listener's error would be recorded as the run's own.
  const emit = (event: RunEvent) => {
    try {
      if (!listenerFailed.signal.aborted) options.onEvent?.(event);
    } catch (error) {
      listenerFailed.abort(error);
    }
  };
  const tell = (message: string) => emit({ type: 'notice', message });

  signal.throwIfAborted();
  const folder = await requireFolder(options.repo);
  const settings = await settingsOf(options, tell);
  const services = await userServices(settings, { folder, tell, logTo: { write: (line) => tell(line.trimEnd()) } });
  const onEvent: Watcher['onEvent'] = (event, state) => publicEvents(event, state).forEach(emit);
  return work({ services, folder, tell, signal, onEvent }).finally(() => listenerFailed.signal.throwIfAborted());
}

async function settingsOf({ env, sandbox, image }: CommonOptions, tell: Call['tell']) {
  const cwd = process.cwd();
  const chosen = { PATCHPILOT_SANDBOX: sandbox, PATCHPILOT_IMAGE: image };
  const variables = env
    ? mergeSources(chosen, env, { dotEnv: null, userFile: null })
    : await loadEnvironment(process.env, cwd, tell, chosen);
  return readSettings(variables, cwd);
}
