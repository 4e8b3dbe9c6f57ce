import { hasCode, type PatchPilotError } from '../core/errors.js';
import { provedCandidate } from '../core/findings.js';
import { type Model, ModelUnusable } from '../core/ports/model.js';
import type { EndedRun } from '../core/run-state.js';
import { chooseModel, namedModel } from '../runtime/model.js';
import type { Environment } from '../runtime/settings/environment.js';

const NO_MODEL = 'none';
/** Each has had its retries, so this many say that the server is gone. */
const MAX_FAILURES_IN_A_ROW = 3;

/** A model that is being measured, or none. It watches its own calls: an outage says nothing of its skill. */
export class Entrant {
  readonly name: string;
  readonly model: Model | null;
  /** Why it takes no further case. */
  stopped: string | null = null;
  private failuresInARow = 0;

  constructor(model: Model | null) {
    this.name = model?.name ?? NO_MODEL;
    this.model = model && {
      ...model,
      // Its fixes would be counted as this model's.
      fallback: undefined,
      complete: async (request, signal) => {
        try {
          const reply = await model.complete(request, signal);
          this.failuresInARow = 0;
          return reply;
        } catch (error) {
          if (hasCode(error, 'model_failed')) this.noteFailure(error);
          throw error;
        }
      },
    };
  }

  /** Why a run that has just ended measures nothing, if that is so. */
  errorIn(run: EndedRun): string | null {
    const { outcome, reason, remedy = '' } = run.ending;
    if (this.stopped && !provedCandidate(run)) return this.stopped;
    return outcome === 'error' ? `${reason} ${remedy}`.trim() : null;
  }

  private noteFailure(error: PatchPilotError): void {
    this.failuresInARow++;
    if (error instanceof ModelUnusable || this.failuresInARow >= MAX_FAILURES_IN_A_ROW)
      this.stopped = `${error.message} ${error.remedy}`;
  }
}

/** Without names, the configured model, or none if there is no key. Two names for one model make one entrant. */
export async function entrantsFor(names: readonly string[], env: Environment): Promise<Entrant[]> {
  if (names.length === 0) return [new Entrant(await chooseModel(env))];
  const isNone = (name: string) => name.toLowerCase() === NO_MODEL;
  const areSeveral = names.filter((name) => !isNone(name)).length > 1;
  const entrants = new Map<string, Entrant>();
  for (const name of names) {
    const entrant = new Entrant(isNone(name) ? null : await namedModel(env, name, areSeveral));
    entrants.set(entrant.name, entrant);
  }
  return [...entrants.values()];
}
