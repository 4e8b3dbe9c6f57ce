import { afterEach } from '@jest/globals';
import { connect, type DockerSandboxOptions, type Engine } from '../../../../src/adapters/sandboxes/docker/engine.js';
import type { PatchPilotError } from '../../../../src/core/errors.js';

export const NEVER = new AbortController().signal;

/** These run after each test, the last one first. */
export const cleanups: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

/** The tests' engine, for the parts that use neither the proxy nor the cache. */
export function realEngine(options: Partial<DockerSandboxOptions> = {}): Promise<Engine> {
  const onError = (error: Error) => {
    throw error;
  };
  const limits = { memoryMb: 256, cpus: 1, processes: 64 };
  return connect({ env: process.env, limits, onError, ...options } as DockerSandboxOptions);
}

export function failureOf(work: Promise<unknown>): Promise<PatchPilotError> {
  return work.then(
    () => Promise.reject(new Error('It did not fail.')),
    (error) => error,
  );
}
