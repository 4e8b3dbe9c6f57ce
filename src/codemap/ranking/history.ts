import { oneLine } from '../../core/text.js';
import type { Pace } from '../../syntax/pace.js';
import { append } from '../layout.js';
import { type Evidence, type Findings, rarity, scaled, sum } from './signal.js';
import { identifiersIn, termsOf } from './words.js';

/** A commit that touches more is a sweep, and says nothing of any one file. */
const MAX_FILES = 20;
const COMMITS_USED = 20;

function focusedCommits({ history, files }: Evidence) {
  return history
    .map(({ subject, paths }) => ({ subject, paths: paths.filter((path) => files.has(path)) }))
    .filter(({ paths }) => paths.length > 0 && paths.length <= MAX_FILES);
}

/** The files of commits whose subjects read like the issue. */
export async function similarCommits(evidence: Evidence, pace: Pace): Promise<Findings> {
  const commits = focusedCommits(evidence);
  const holders = new Map<string, (typeof commits)[number][]>();
  for (const commit of commits) {
    for (const stem of new Set(identifiersIn(commit.subject).flatMap(termsOf))) append(holders, stem, commit);
    await pace.breathe();
  }
  const gains = new Map<(typeof commits)[number], number[]>();
  for (const [stem, term] of evidence.query.terms) {
    const all = holders.get(stem) ?? [];
    for (const commit of all) append(gains, commit, term.emphasis * rarity(all.length, commits.length));
  }

  const findings: Findings = new Map();
  const alike = [...gains].map(([commit, each]) => ({ ...commit, likeness: sum(each) }));
  for (const [rank, { subject, paths, likeness }] of alike
    .sort((a, b) => b.likeness - a.likeness)
    .slice(0, COMMITS_USED)
    .entries()) {
    for (const path of paths) {
      const finding = findings.get(path) ?? { strength: 0, why: `was changed for "${oneLine(subject, 60)}"` };
      finding.strength += likeness / Math.sqrt(paths.length * (1 + rank));
      findings.set(path, finding);
    }
  }
  return scaled(findings);
}
