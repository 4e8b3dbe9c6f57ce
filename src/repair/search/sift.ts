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
  const places = new Map(edits.map((edit, index) => [edit, index]));

  /** All of the queue until an edit has passed; then those that are likelier, and the next few if it is one of them. */
  function stillWanted(queue: readonly Edit[], lookahead: number): readonly Edit[] {
    const [first] = withOutcome('passed');
    if (!first) return queue;
    const likelier = queue.filter((edit) => (places.get(edit) ?? 0) <= (places.get(first) ?? 0));
    return queue.slice(0, likelier.length + (likelier.includes(first) ? lookahead : 0));
  }

  async function pass(queue: readonly Edit[], [screen, ...slower]: readonly Screen[], patience: number): Promise<void> {
    const done = new Set<Edit>();
    while (screen && hasTime()) {
      const next = stillWanted(queue, screen.lookahead)
        .filter((edit) => !done.has(edit))
        .slice(0, screen.batchSize);
      if (next.length === 0) return;
      const batch = await thatParse(next);
      const found = batch.length > 0 ? await screen.run(batch, patience) : new Map<Edit, Outcome>();
      // A run that was cut short leaves the rest to the next one.
      for (const edit of next) if (found.size === 0 || found.has(edit) || !batch.includes(edit)) done.add(edit);
      for (const [edit, outcome] of found) if (outcome !== 'undecided') outcomes.set(edit, outcome);
      await pass(
        batch.filter((edit) => found.get(edit) === 'undecided'),
        slower,
        patience,
      );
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
