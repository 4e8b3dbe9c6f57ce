import type { ReactNode } from 'react';
import type { CandidateView, Proof, RunView } from '../../app/contract/run-view.js';
import { inWords } from '../format.js';
import { Badge, type Look } from '../parts/badge.js';
import { Fold } from '../parts/fold.js';
import { Section } from '../parts/heading.js';
import { Prose } from '../parts/text.js';
import { Diff } from './diff.js';
import { Citations, Evidence, Findings } from './evidence.js';

const SOURCES: Record<string, string> = {
  issue: 'Quoted in the issue',
  earlier_run: 'From an earlier run',
  given: 'Handed in',
  search: 'Found among small edits, with no model',
  model: 'Written by the model',
  bundled: 'Proposal bundled with the example',
};

export const describeSource = (source: string) => SOURCES[source] ?? inWords(source);

const VERDICTS: Record<Proof['verdict'], Look> = {
  verified: { label: 'Passed', tone: 'good', icon: 'check' },
  rejected: { label: 'Refuted', tone: 'bad', icon: 'cross' },
  inconclusive: { label: 'Inconclusive', tone: 'warn', icon: 'question' },
};

function lookOf({ proof }: CandidateView, { status }: RunView): Look {
  if (!proof)
    return status === 'running'
      ? { label: 'On trial', tone: 'info', icon: 'spinner' }
      : { label: 'Not judged', tone: 'plain', icon: 'dash' };
  // With no test that fails, nothing speaks for a fix, but nothing has refuted it either.
  const isUntested = proof.verdict === 'rejected' && proof.reasons.every(({ code }) => code === 'no_failing_test');
  return isUntested ? { label: 'Untested', tone: 'plain', icon: 'dash' } : VERDICTS[proof.verdict];
}

/** Every idea but the one that the run stands behind. */
export function Hypotheses({ run, fix }: { run: RunView; fix: CandidateView | undefined }) {
  const others = run.candidates.filter((candidate) => candidate !== fix);
  if (others.length + run.earlierHypotheses.length === 0) return null;
  return (
    <Section title={fix ? 'Other hypotheses' : 'Hypotheses'}>
      <ol className="card rows">
        {run.earlierHypotheses.map(({ summary, diff, reasons }, index) => (
          <Hypothesis
            key={index}
            summary={summary}
            origin="Tried in an earlier run"
            look={VERDICTS.rejected}
            reasons={reasons}
          >
            <Diff text={diff} />
            <Findings findings={reasons} tone="bad" />
          </Hypothesis>
        ))}
        {others.map((candidate) => (
          <Hypothesis
            key={`candidate ${candidate.number}`}
            summary={candidate.summary}
            origin={describeSource(candidate.source)}
            look={lookOf(candidate, run)}
            reasons={candidate.proof?.reasons ?? []}
          >
            <Diff text={candidate.change.diff} />
            <Citations citations={candidate.citations} migration={run.migration} />
            {candidate.proof && <Evidence proof={candidate.proof} />}
          </Hypothesis>
        ))}
      </ol>
    </Section>
  );
}

interface Props {
  summary: string;
  origin: string;
  look: Look;
  reasons: Proof['reasons'];
  children: ReactNode;
}

function Hypothesis({ summary, origin, look, reasons: [reason], children }: Props) {
  const line = (
    <>
      <span className="hypothesis">
        <strong>
          <Prose text={summary} />
        </strong>
        <small>
          {origin}. {reason && <Prose text={reason.message} />}
        </small>
      </span>
      <Badge {...look} />
    </>
  );
  return (
    <li>
      <Fold summary={line}>{children}</Fold>
    </li>
  );
}
