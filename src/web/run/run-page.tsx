import type { Session } from '../../app/contract/session.js';
import { NotFound } from '../not-found.js';
import { Badge } from '../parts/badge.js';
import { PageTitle, Section } from '../parts/heading.js';
import { Icon } from '../parts/icon.js';
import { Failure, Loading } from '../parts/states.js';
import { Ago, Output, OutsideLink } from '../parts/text.js';
import { Link } from '../router.js';
import { isUnderWay } from '../statuses.js';
import { Actions } from './actions.js';
import { DependencyMap } from './dependency-map.js';
import { Sources } from './evidence.js';
import { Facts } from './facts.js';
import { Hypotheses } from './hypotheses.js';
import { Log } from './log.js';
import { Result } from './result.js';
import { Timeline } from './timeline.js';
import { useLiveRun } from './use-live-run.js';
import { Verdict } from './verdict.js';

export function RunPage({ id, session }: { id: string; session: Session }) {
  const { run, problem, entries, connection, refresh } = useLiveRun(id);
  if (problem?.status === 404) return <NotFound title="No such run" reason={`${problem.message} ${problem.remedy}`} />;
  if (!run) return problem ? <Failure problem={problem} onRetry={refresh} /> : <Loading what="the run" />;

  const fix = run.candidates.find(({ isChosen }) => isChosen);
  return (
    <div className="stack">
      <div className="run-head">
        <div className="run-meta">
          <Link to="/">{session.demo ? 'Demo' : 'Runs'}</Link>
          <Icon name="right" />
          <OutsideLink to={run.issue.url}>
            {run.repository}
            {run.issueNumber !== null && ` #${run.issueNumber}`}
          </OutsideLink>
          <span aria-hidden="true">·</span>
          <Ago time={run.startedAt} />
          {connection === 'live' && isUnderWay(run.status) && <Badge label="Live" tone="info" />}
        </div>
        <PageTitle>{run.title || 'Untitled'}</PageTitle>
        <Actions run={run} demo={session.demo} onChanged={refresh} />
      </div>
      <div role="status" className="toast-place">
        {connection === 'lost' && (
          <p className="toast">
            <Icon name="spinner" />
            The connection is lost. Reconnecting…
          </p>
        )}
      </div>
      {connection !== 'lost' && <Failure problem={problem} onRetry={refresh} />}
      <div className="run-body">
        <div className="stack loose">
          <Verdict run={run} proof={fix?.proof ?? null} />
          <Result run={run} fix={fix} />
          {run.migration && <Sources {...run.migration} />}
          <Hypotheses run={run} fix={fix} />
          <DependencyMap {...run.map} />
          <Issue body={run.issue.body} hint={run.hint} />
        </div>
        <div className="run-side stack loose">
          <Timeline run={run} />
          <Facts run={run} />
        </div>
        <Log id={id} entries={entries} isComplete={connection === 'ended'} />
      </div>
    </div>
  );
}

function Issue({ body, hint }: { body: string; hint: string | null }) {
  if (!body.trim() && !hint) return null;
  return (
    <Section title="The issue" note="As it stood when the run began">
      {body.trim() && <Output label="The text of the issue" text={body.trim()} />}
      {hint && (
        <p className="written">
          <strong>Hint:</strong> {hint}
        </p>
      )}
    </Section>
  );
}
