import { zipSync } from 'fflate';
import { casesOf } from '../core/case-results.js';
import { renderDiff } from '../core/diff.js';
import { provedCandidate } from '../core/findings.js';
import type { Patch } from '../core/patch.js';
import { isTreePath } from '../core/paths.js';
import { sourcesOf } from '../core/research.js';
import type { EndedRun } from '../core/run-state.js';
import { receiptOf, serializeReceipt } from './receipt.js';
import { runSummary } from './summary.js';

const EXPORT_VERSION = 1;
/** A zip holds local time, so this date gives the same bytes in every time zone. */
const MODIFIED = new Date(2000, 0, 1, 12);
const UNIX = 3;
const FILE_ATTRIBUTES = 0o100644 * 2 ** 16;

type Entry = readonly [path: string, content: string | Buffer];

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** Escapes what another system would read as a separator, a drive or a way up. */
function portablePath(path: string): string {
  const escaped = (character: string) => `%${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
  const plain = path.replace(/[%\\:*?"<>|\p{Cc}]|[. ](?=\/|$)/gu, escaped);
  return isTreePath(plain) ? plain : plain.replace(/[./]/g, escaped);
}

/** A link becomes a file that holds its target: unpacking must not lead out of the folder. */
function codeEntries(patch: Patch): Entry[] {
  return (['before', 'after'] as const).flatMap((side) =>
    patch.flatMap(({ path, [side]: file }): Entry[] =>
      file ? [[`code/${side}/${portablePath(path)}`, file.bytes]] : [],
    ),
  );
}

function results({ candidates }: EndedRun) {
  return candidates.map(({ number, source, summary, verdict }) => ({
    candidate: number,
    source,
    summary,
    verdict: verdict?.verdict ?? null,
    reasons: verdict?.reasons ?? [],
    warnings: verdict?.warnings ?? [],
    tests: verdict?.tests ?? [],
    audit: verdict?.audit ?? null,
  }));
}

function migrationEntries(state: EndedRun): Entry[] {
  const { subject, research, candidates, started } = state;
  if (!subject) return [];
  const sources = sourcesOf(research).map((source, index) => ({
    ...source,
    file: `sources/${index + 1}-${source.origin}.txt`,
  }));
  const citations = candidates.flatMap(({ number, citations = [], verdict }) =>
    citations.map((citation) => ({ candidate: number, verdict: verdict?.verdict ?? null, ...citation })),
  );
  return [
    ['research.json', json({ subject, ...research, sources: sources.map(({ text, ...listed }) => listed) })],
    ...sources.map(({ file, text }): Entry => [file, text]),
    ['citations.json', json(citations)],
    ['cases.json', json({ contract: started.task.migration?.contract ?? null, ...casesOf(state) })],
  ];
}

/** A zip of what a run found. The same run always gives the same bytes. */
export function exportRun(state: EndedRun): Buffer {
  const { started, ending, candidates } = state;
  const proved = provedCandidate(state);
  const patch = proved?.patch ?? ending.patch ?? [];
  const receipt = receiptOf(state);
  const manifest = {
    version: EXPORT_VERSION,
    run: started.run,
    goal: started.task.goal,
    outcome: ending.outcome,
    verifiedCandidate: proved?.number ?? null,
  };
  const entries: (Entry | false | null)[] = [
    ['export.json', json(manifest)],
    ['summary.md', runSummary(state)],
    ['results.json', json(results(state))],
    receipt && ['receipt.json', serializeReceipt(receipt)],
    patch.length > 0 && ['patch.diff', renderDiff(patch)],
    ...codeEntries(patch),
    ...migrationEntries(state),
    ...candidates.map(
      ({ number, patch, quoted }): Entry => [
        `candidate-${number}.patch`,
        patch.length > 0 ? renderDiff(patch) : (quoted ?? ''),
      ],
    ),
  ];
  const files = entries.flatMap((entry) => (entry ? [[entry[0], Buffer.from(entry[1])]] : []));
  return Buffer.from(zipSync(Object.fromEntries(files), { mtime: MODIFIED, os: UNIX, attrs: FILE_ATTRIBUTES }));
}
