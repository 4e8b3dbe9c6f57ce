import { keepParsing } from '../../syntax/parse.js';
import type { Edit } from './edits.js';
import type { Outcome, Screen } from './screens/screen.js';

/** For a second try of the edits that seemed to hang, when nothing has passed. */
const MORE_PATIENCE = 10;
const MAX_RETRIED = 10;

export interface Sifted {
  /** In the order in which they were given. */
  survivors: Edit[];
  tried: number;
}

/**
 * Tries edits in their order until one passes, and then a few more.
 * @param screens the quickest first; each gets what the one before left undecided
 */
export async function sift(
  edits: readonly Edit[],
  screens: readonly Screen[],
  hasTime: () => boolean,
): Promise<Sifted> {
  const outcomes = new Map<Edit, Outcome>();
  const withOutcome = (wanted: Outcome) => edits.filter((edit) => outcomes.get(edit) === wanted);

  async function pass(queue: readonly Edit[], [screen, ...slower]: readonly Screen[], patience: number): Promise<void> {
    for (let start = 0; screen && start < queue.length && hasTime(); start += screen.batchSize) {
      const [first] = withOutcome('passed');
      const likelier = first ? queue.filter((edit) => edit.weight >= first.weight).length : queue.length;
      const batch = await thatParse(
        queue.slice(start, Math.min(start + screen.batchSize, likelier + screen.lookahead)),
      );
      if (start >= likelier + screen.lookahead) return;
      const found = batch.length > 0 ? await screen.run(batch, patience) : new Map<Edit, Outcome>();
      for (const [edit, outcome] of found) if (outcome !== 'undecided') outcomes.set(edit, outcome);
      const undecided = batch.filter((edit) => found.get(edit) === 'undecided');
      await pass(undecided, slower, patience);
    }
  }

  await pass(edits, screens, 1);
  if (withOutcome('passed').length === 0) await pass(withOutcome('hung').slice(0, MAX_RETRIED), screens, MORE_PATIENCE);
  return { survivors: withOutcome('passed'), tried: outcomes.size };
}

async function thatParse(edits: readonly Edit[]): Promise<Edit[]> {
  const kept = new Set<Edit>();
  for (const source of new Set(edits.map((edit) => edit.source))) {
    const own = edits.filter((edit) => edit.source === source);
    // Python's own compiler refuses them sooner.
    for (const edit of source.language.family === 'python' ? own : await keepParsing(source, own)) kept.add(edit);
  }
  return edits.filter((edit) => kept.has(edit));
}
