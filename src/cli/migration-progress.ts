import type { RunEvent } from '../core/events.js';
import { describeSubject } from '../core/migration.js';
import type { Research } from '../core/research.js';
import type { RunState } from '../core/run-state.js';
import { oneLine } from '../core/text.js';
import { ORIGINS, tallyOf } from '../report/migration.js';
import { lines } from './plain.js';

/** What the terminal says about an event of a migration, after what it says in any run. */
export function migrationLines(event: RunEvent, { subject }: RunState): string {
  switch (event.type) {
    case 'upgraded':
      return lines(`  upgraded ${subject?.vendor} from ${event.upgrade.from} to ${event.upgrade.to}`);
    case 'migration_found':
      return lines(`  the model puts the issue down to ${describeSubject(event.subject)}`);
    case 'researched':
      return researchLines(event.research);
    case 'candidate_proposed':
      return lines(
        ...(event.candidate.citations ?? []).map(
          ({ source, quote }) => `    “${oneLine(quote, 160)}” (${oneLine(source, 200)})`,
        ),
      );
    case 'candidate_judged':
      return lines(event.verdict.cases && `  ${tallyOf(event.verdict.cases)}`);
    default:
      return '';
  }
}

/** Without evidence, the ending says what was passed over. */
function researchLines(research: Research): string {
  if (research.kind !== 'evidence') return '';
  return lines(
    research.searchProblem && `  ${research.searchProblem}`,
    ...research.sources.map(({ address, origin }) => `  read ${address} (${ORIGINS[origin]})`),
    ...research.passedOver.map(({ address, reason }) => `  passed over ${address}: ${reason}`),
  );
}
