import type { RunState } from '../core/run-state.js';
import { count } from '../core/text.js';

/** One line on a search that has led to no fix, so far or at all; nothing if it had no edit to try. */
export function describeFruitlessSearch({
  search,
  editChoice,
  candidates,
  candidatesOutdated,
}: RunState): string | null {
  if (!search || (search.tried === 0 && !search.isCutShort)) return null;
  const tried = `Tried ${count(search.tried, 'small edit')}${search.isCutShort ? ' in the time allowed' : ''}`;
  if (search.finds.length === 0) return `${tried}; none makes the tests pass`;
  if (editChoice?.index === null) return `${tried}; the model turned down the ${search.finds.length} that passed`;
  const proofs = candidates.slice(candidatesOutdated).filter(({ source }) => source === 'search');
  const areRefuted = proofs.length > 0 && proofs.every(({ verdict }) => verdict && verdict.verdict !== 'verified');
  return areRefuted ? `${tried}; none held up in the full proof` : null;
}
