import type { CandidateView, RunView } from '../../app/contract/run-view.js';
import { Badge, Notice } from '../parts/badge.js';
import { Fold } from '../parts/fold.js';
import { Section } from '../parts/heading.js';
import { Output, Prose } from '../parts/text.js';
import { Diff } from './diff.js';
import { Citations, Evidence } from './evidence.js';
import { describeSource } from './hypotheses.js';

/** The most that the run has to show: a proved fix, a diff that nothing tested, or a failing test. */
export function Result({ run, fix }: { run: RunView; fix: CandidateView | undefined }) {
  if (fix) return <Fix fix={fix} migration={run.migration} />;
  const change = run.ending?.change;
  if (run.status === 'unverified' && change)
    return (
      <Section title="Suggested diff" note={<Badge label="Unverified" tone="warn" icon="alert" />}>
        <Notice tone="warn" title="No test has checked this diff.">
          <p>It may be wrong, or break something else. Read it and test it before you use it.</p>
        </Notice>
        <Diff text={change.diff} />
      </Section>
    );
  return run.reproduction && <Reproduction {...run.reproduction} />;
}

function Fix({ fix, migration }: { fix: CandidateView } & Pick<RunView, 'migration'>) {
  const { proof, source, summary, bugClass, change, citations } = fix;
  return (
    <>
      {proof && (
        <Section title="The proof" note="Run in fresh sandboxes, with and without the fix">
          <Evidence proof={proof} />
        </Section>
      )}
      <Section
        title="The fix"
        note={source === 'bundled' ? <Badge label={describeSource(source)} tone="warn" /> : describeSource(source)}
      >
        <p className="written">
          <Prose text={summary} /> {bugClass && <span className="tag">{bugClass}</span>}
        </p>
        <Diff text={change.diff} />
        <Citations citations={citations} migration={migration} />
      </Section>
    </>
  );
}

function Reproduction({ failing, output, change }: NonNullable<RunView['reproduction']>) {
  return (
    <Section title="The failing test" note="Any fix must make it pass">
      <ul className="bullets small path">
        {failing.map((test) => (
          <li key={test}>{test}</li>
        ))}
      </ul>
      <Diff text={change.diff} />
      <Fold summary="How it fails">
        <Output label="How the test fails" text={output} />
      </Fold>
    </Section>
  );
}
