import { PatchPilotError } from '../../core/errors.js';

export interface Finding {
  /** `absent` is for what is optional, and not set up. Only `failed` keeps PatchPilot from working as it is set to. */
  status: 'ok' | 'absent' | 'warning' | 'failed';
  message: string;
  remedy: string | null;
}

export const ok = (message: string): Finding => ({ status: 'ok', message, remedy: null });
export const absent = (message: string, remedy: string): Finding => ({ status: 'absent', message, remedy });
export const warning = (message: string, remedy: string): Finding => ({ status: 'warning', message, remedy });
export const failed = (message: string, remedy: string): Finding => ({ status: 'failed', message, remedy });

export interface Probe {
  name: string;
  seconds: number;
  /** The remedy if it takes longer. */
  ifSilent: string;
  run(signal: AbortSignal): Promise<Finding>;
}

/** What the probe finds, or the error that a run would meet. It ends in time even if the probe ignores its signal. */
export async function findingOf({ seconds, ifSilent, run }: Probe, interruption: AbortSignal): Promise<Finding> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), 1000 * seconds);
  const signal = AbortSignal.any([interruption, deadline.signal]);
  const ended = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  try {
    return await Promise.race([ended, run(signal)]);
  } catch (error) {
    interruption.throwIfAborted();
    if (deadline.signal.aborted) return failed(`There was no answer within ${seconds} seconds.`, ifSilent);
    if (error instanceof PatchPilotError) return failed(error.message, error.remedy);
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
