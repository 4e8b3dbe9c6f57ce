import { messageOf, PatchPilotError } from '../core/errors.js';
import { provedCandidate } from '../core/findings.js';
import type { Patch } from '../core/patch.js';
import type { EndedRun } from '../core/run-state.js';
import type { Watcher } from '../runtime/runs/traced-run.js';
import type { Services } from '../runtime/services.js';
import { splitSides } from '../verify/sides.js';

/** What the benchmarks that make fixes work with. */
export interface FixingBench extends Watcher {
  /** Where reports and traces go. */
  out: string;
  /** @param folder the checkout whose installed dependencies a sandbox on the host may use */
  servicesFor(folder: string): Promise<Services>;
}

/** The verified fix, if any, without its tests and hooks: they must not touch the tests that judge it. */
export function sourceFixOf(run: EndedRun): Patch {
  return run.ending.outcome === 'verified' ? splitSides(provedCandidate(run)?.patch ?? []).source : [];
}

export function explainError(error: unknown): string {
  return error instanceof PatchPilotError ? `${error.message}\n${error.remedy}`.trim() : messageOf(error);
}
