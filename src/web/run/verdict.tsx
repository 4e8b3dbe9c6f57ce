import type { Proof, RunView } from '../../app/contract/run-view.js';
import { number } from '../format.js';
import { Icon } from '../parts/icon.js';
import { Output, OutsideLink, Prose } from '../parts/text.js';
import { STATUSES } from '../statuses.js';
import { isBroken, isMended } from './proof.js';

const WAITING: Partial<Record<RunView['status'], string>> = {
  queued: 'It starts when a worker is free.',
  running: 'Nothing counts until a test has failed before a fix and passed after it.',
  interrupted: 'Nothing is working on this run. What it has found so far is kept.',
};

/** `proof` is that of the candidate which the run stands behind. */
export function Verdict({ run, proof }: { run: RunView; proof: Proof | null }) {
  const { status, headline, ending, pullRequest } = run;
  const isSuspect = proof?.warnings.some(({ isSuspicion }) => isSuspicion);
  const { tone, icon } = isSuspect ? STATUSES.unverified : STATUSES[status];
  return (
    <section className={`card verdict ${tone}`} aria-label="Verdict">
      <div className="verdict-head">
        <span className="seal">
          <Icon name={icon} />
        </span>
        <div className="verdict-words">
          <h2 aria-live="polite">
            {headline}
            {isSuspect && ', but under suspicion'}
          </h2>
          <p>
            <Prose text={ending?.reason ?? WAITING[status] ?? ''} />
          </p>
        </div>
        {pullRequest && (
          <OutsideLink to={pullRequest.url} className="button">
            Pull request #{pullRequest.number}
            {pullRequest.state && pullRequest.state !== 'open' && `, ${pullRequest.state}`}
          </OutsideLink>
        )}
      </div>
      {proof && <Figures {...proof} />}
      {ending && <Advice {...ending} />}
    </section>
  );
}

function Figures({ tests, testCount, mutants, audit, secondOpinion, confidence }: Proof) {
  const share = (part: number, whole: number) => [number(part), `of ${number(whole)}`];
  const mended = tests.filter(isMended).length;
  const figures = {
    'Failed, now pass': mended > 0 && [number(mended), mended === 1 ? 'test' : 'tests'],
    'Tests broken': testCount > 0 && share(tests.filter(isBroken).length, testCount),
    'Mutants caught': mutants && share(mutants.tried - mutants.survived, mutants.tried),
    'Audit tests pass': audit && share(audit.passed, audit.of),
    'Independent tests pass': secondOpinion && share(secondOpinion.passed, secondOpinion.of),
    Confidence: confidence && [confidence.score.toFixed(2), 'of 1'],
  };
  return (
    <dl className="figures">
      {Object.entries(figures).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt className="figure-name">{name}</dt>
              <dd className="figure-value">
                {value[0]} <small>{value[1]}</small>
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}

function Advice({ remedy, questions, output }: NonNullable<RunView['ending']>) {
  if (!remedy && !output && questions.length === 0) return null;
  return (
    <div className="verdict-advice stack tight">
      {(remedy || questions.length > 0) && <h3>What would help</h3>}
      {remedy && (
        <p>
          <Prose text={remedy} />
        </p>
      )}
      {questions.length > 0 && (
        <ul className="bullets">
          {questions.map((question) => (
            <li key={question}>
              <Prose text={question} />
            </li>
          ))}
        </ul>
      )}
      {output && <Output label="What the command printed" text={output} />}
    </div>
  );
}
