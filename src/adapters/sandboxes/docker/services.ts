import { randomUUID } from 'node:crypto';
import { addAbortSignal, type Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import { hasCode, PatchPilotError } from '../../../core/errors.js';
import type { Service } from '../../../core/ports/sandbox.js';
import { count, oneLine } from '../../../core/text.js';
import { endsWithin } from '../command.js';
import { OutputCapture } from '../output.js';
import { ownerLabels } from '../owner.js';
import { type Container, confinement } from './container.js';
import { bounded, type Engine, engineWords } from './engine.js';
import { splitFrames } from './frames.js';
import { imageNamed } from './image.js';
import { ending } from './progress.js';
import { watchReadiness } from './readiness.js';
import { removeContainer } from './removal.js';

const READY_TIMEOUT_MS = 2 * 60_000;
const POLL_MS = 200;
const LAST_WORDS_MS = 2000;
/** What the entry points of the official database images need to hand their data to a user, and become that user. */
const CAPABILITIES = ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'SETGID', 'SETUID'];

interface Launch {
  service: Service;
  image: Docker.ImageInspectInfo;
  /** The name of its container. */
  name: string;
  sandbox: Container;
  readyTimeoutMs: number;
}

function serviceFailed({ name }: Service, problem: string, cause?: unknown): PatchPilotError {
  return new PatchPilotError(
    'service_failed',
    `The service "${oneLine(name, 100)}" ${problem}`,
    'Check its `image`, `env` and `ready` under `services` in .github/patchpilot.yml. It has no outside network.',
    { cause },
  );
}

function specification(engine: Engine, { service, image, name, sandbox }: Launch): Docker.ContainerCreateOptions {
  return {
    name,
    Image: image.Id,
    Env: Object.entries(service.env).map(([variable, value]) => `${variable}=${value}`),
    Labels: ownerLabels(),
    Healthcheck: { Test: ['NONE'] },
    HostConfig: { ...confinement(engine), NetworkMode: `container:${sandbox.api.id}`, CapAdd: CAPABILITIES },
  };
}

/** Returns once the service is ready. The caller removes its container, whatever happens. */
async function launch(engine: Engine, launching: Launch, signal: AbortSignal): Promise<void> {
  const { service, image, name, sandbox, readyTimeoutMs } = launching;
  const api = engine.docker.getContainer(name);
  const whyNotReady = await watchReadiness(sandbox, { service, config: image.Config, api });
  const log = new OutputCapture();
  const logging = new AbortController();
  let logEnded: Promise<void> = Promise.resolve();
  let obstacle: string | null = 'its check did not end';
  let deadline: AbortSignal | undefined;

  async function poll(abortSignal: AbortSignal): Promise<void> {
    for (;;) {
      obstacle = await whyNotReady(abortSignal);
      if (!(await api.inspect({ abortSignal })).State.Running) throw new Error('It stopped');
      if (obstacle === null) return;
      await sleep(POLL_MS, undefined, { signal: abortSignal });
    }
  }

  async function explain(cause: unknown): Promise<string> {
    const { State } = await sandbox.use((abortSignal) => api.inspect({ abortSignal }));
    if (State.Running) {
      if (!deadline?.aborted) return `could not be checked: ${engineWords(cause)}`;
      return `was not ready within ${count(readyTimeoutMs / 1000, 'second')}: ${obstacle}.`;
    }
    await endsWithin(LAST_WORDS_MS, logEnded);
    if (State.OOMKilled) return `ran out of memory: its limit is ${count(engine.limits.memoryMb, 'MB', 'MB')}.`;
    return `exited with status ${State.ExitCode} before it was ready.`;
  }

  try {
    // The signal does not cut these short: the engine would finish creating a container that we had already removed.
    await bounded((abortSignal) => engine.docker.createContainer({ ...specification(engine, launching), abortSignal }));
    const frames = await bounded(() => api.attach({ stream: true, stdout: true, stderr: true, hijack: true }));
    logEnded = splitFrames(addAbortSignal(logging.signal, frames as unknown as Readable), log, log).catch(() => {});
    await bounded((abortSignal) => api.start({ abortSignal }));
    deadline = AbortSignal.timeout(readyTimeoutMs);
    await bounded(poll, { timeoutMs: 2 * READY_TIMEOUT_MS, signal: AbortSignal.any([signal, deadline]) });
  } catch (cause) {
    signal.throwIfAborted();
    sandbox.assertPresent();
    const problem = deadline ? await explain(cause) : `could not be started: ${engineWords(cause)}`;
    throw serviceFailed(service, problem + ending('Its log ends:', log.text()), cause);
  } finally {
    logging.abort();
  }
}

/**
 * Pulls the services' images. The function that it returns starts them afresh on one container's localhost, each
 * when the one before is ready, and leaves nothing behind if it fails. Both throw `service_failed`.
 */
export async function prepareServices(
  engine: Engine,
  services: readonly Service[],
  signal: AbortSignal,
  readyTimeoutMs = READY_TIMEOUT_MS,
): Promise<(container: Container, signal: AbortSignal) => Promise<{ remove(): Promise<void> }>> {
  const prepared: Pick<Launch, 'service' | 'image'>[] = [];
  for (const service of services) {
    const image = await imageNamed(engine, service.image, signal).catch((cause) => {
      if (!hasCode(cause, 'image_unusable')) throw cause;
      const message = `The service "${oneLine(service.name, 100)}" has no image. ${cause.message}`;
      throw new PatchPilotError('service_failed', message, cause.remedy, { cause });
    });
    prepared.push({ service, image });
  }

  return async (sandbox, lifetime) => {
    const names: string[] = [];
    const remove = async () => {
      await Promise.all(names.map((name) => removeContainer(engine, name)));
    };
    try {
      for (const { service, image } of prepared) {
        lifetime.throwIfAborted();
        const name = `patchpilot-service-${randomUUID()}`;
        names.push(name);
        await launch(engine, { service, image, name, sandbox, readyTimeoutMs }, lifetime);
      }
    } catch (error) {
      await remove();
      throw error;
    }
    return { remove };
  };
}
