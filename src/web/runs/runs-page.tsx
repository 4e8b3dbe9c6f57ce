import type { RunPage, Stats } from '../../app/contract/runs.js';
import type { Session } from '../../app/contract/session.js';
import { Choice } from '../parts/form.js';
import { PageTitle, Section } from '../parts/heading.js';
import { Icon } from '../parts/icon.js';
import { Empty, Failure, Loading } from '../parts/states.js';
import { type Resource, useAction, useResource } from '../request.js';
import { hereWith, Link, navigate, useAddress, withQuery } from '../router.js';
import { Examples } from '../start/examples.js';
import { type Filter, Filters } from './filters.js';
import { History } from './history.js';
import { OpenTrace } from './open-trace.js';
import { Trends } from './trends.js';

const REFRESH_MS = 5000;
const PERIODS = ['7', '30', '90'].map((days) => [days, `${days} days`] as const);

export function RunsPage({ session }: { session: Session }) {
  const { query } = useAddress();
  const read = (name: string) => query.get(name) ?? '';
  const filter: Filter = { text: read('text'), status: read('status'), repository: read('repository') };
  const cursor = read('cursor');
  const days = PERIODS.find(([period]) => period === read('days'))?.[0] ?? '30';
  const list = useResource<RunPage>(withQuery('/api/runs', { ...filter, cursor }), REFRESH_MS);
  const stats = useResource<Stats>(withQuery('/api/stats', { days, repository: filter.repository }), 3 * REFRESH_MS);
  const opening = useAction();
  const hasNoRuns = list.data?.runs.length === 0 && !list.isStale && ![...Object.values(filter), cursor].some(Boolean);

  return (
    <div className="stack loose">
      <div className="page-head">
        <PageTitle>Runs</PageTitle>
        <div className="row">
          <OpenTrace action={opening} />
          <Link to="/new" className="button primary">
            <Icon name="plus" />
            New run
          </Link>
        </div>
      </div>
      <Failure problem={opening.problem} />
      {hasNoRuns ? (
        <Welcome session={session} />
      ) : (
        <>
          {(stats.data || !list.problem) && <OverTime stats={stats} days={days} />}
          <Section title="History">
            <Filters filter={filter} repositories={stats.data?.repositories ?? []} />
            <History list={list} cursor={cursor} />
          </Section>
        </>
      )}
    </div>
  );
}

function OverTime({ stats: { data, isStale, problem, reload }, days }: { stats: Resource<Stats>; days: string }) {
  const choose = (period: string) => navigate(hereWith({ days: period }));
  function content() {
    if (problem && isStale) return <Failure problem={problem} onRetry={reload} />;
    if (data) return <Trends days={data.days} />;
    return (
      <div className="trends-to-come">
        <Loading what="the chart" />
      </div>
    );
  }
  return (
    <Section title="Over time" note={<Choice label="Period" options={PERIODS} value={days} onChange={choose} />}>
      {content()}
    </Section>
  );
}

function Welcome({ session }: { session: Session }) {
  return (
    <>
      <Empty icon="play" title="No runs yet">
        <p>
          A run writes a test that fails because of a bug, then looks for a fix that makes it pass.{' '}
          {session.hasApp ? 'Label an issue on GitHub' : 'Start one on a repository of yours'}, or try an example.
        </p>
        {!session.hasApp && <Link to="/setup">Register the GitHub App</Link>}
      </Empty>
      <Examples session={session} />
    </>
  );
}
