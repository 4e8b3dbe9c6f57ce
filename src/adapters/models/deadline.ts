import { NoticedFault, type Try } from './protocol.js';

/** Runs `work` until `runSignal` fires, or until it has reported no progress for `silenceMs`. */
export async function untilSilent<Result>(
  silenceMs: number,
  runSignal: AbortSignal,
  work: (watch: Omit<Try, 'apiKey'>) => Promise<Result>,
): Promise<Result> {
  // A signal of its own: the OpenAI SDK never removes its listener, so on the run's they would pile up.
  const controller = new AbortController();
  const cancel = () => controller.abort(runSignal.reason);
  const timer = setTimeout(() => controller.abort(new NoticedFault('stalled')), silenceMs);
  runSignal.addEventListener('abort', cancel);
  try {
    return await work({ signal: controller.signal, onProgress: () => timer.refresh() });
  } catch (error) {
    // The SDKs put an error of their own in place of the reason.
    controller.signal.throwIfAborted();
    throw error;
  } finally {
    clearTimeout(timer);
    runSignal.removeEventListener('abort', cancel);
  }
}
