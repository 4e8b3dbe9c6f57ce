import { sandboxLost } from '../lifetime.js';
import { startContainer } from './container.js';
import { bounded, type Engine, TRANSFER_TIMEOUT_MS } from './engine.js';
import { type Shell, shellIn } from './shell.js';

export interface NewImage {
  repo: string;
  tag: string;
  /** These replace the container's own labels of the same names. */
  labels: Record<string, string>;
}

/**
 * Makes an image from another and what `change` does in a container of it. Commands get their variables one by one,
 * never from the container, so none is committed. The caller removes the image, even if this fails.
 */
export async function deriveImage<T>(
  engine: Engine,
  from: string,
  { repo, tag, labels }: NewImage,
  change: (shell: Shell) => Promise<T>,
  signal: AbortSignal,
): Promise<T> {
  const container = await startContainer(engine, from, signal);
  const shell = shellIn(container);
  try {
    const result = await change(shell);
    container.assertPresent();
    // Nothing is running that could write, and rootless engines cannot always pause.
    const request = { _query: { container: container.api.id, repo, tag, pause: false }, _body: { Labels: labels } };
    // No signal cuts this short: the engine would finish the image after we had tried to remove it.
    await bounded((abortSignal) => container.api.commit({ ...request, abortSignal }), {
      timeoutMs: TRANSFER_TIMEOUT_MS,
    }).catch((cause) => Promise.reject(sandboxLost(cause)));
    return result;
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    shell.close();
    await container.remove();
  }
}
