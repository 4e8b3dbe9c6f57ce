import type { RunPage } from '../../app/contract/runs.js';
import { amount } from '../format.js';
import { Icon } from '../parts/icon.js';
import { Empty, Failure, Loading } from '../parts/states.js';
import type { Resource } from '../request.js';
import { hereWith, Link } from '../router.js';
import { RunTable } from './run-table.js';

export function History({ list, cursor }: { list: Resource<RunPage>; cursor: string }) {
  const { data, isStale, problem, reload } = list;
  // What answered another filter must not pass for the answer to this one.
  const page = problem && isStale ? null : data;
  return (
    <>
      <Failure problem={problem} onRetry={reload} />
      <p className="unseen" role="status">
        {page && !isStale && `${amount(page.runs.length, 'run')} shown`}
      </p>
      {!page && !problem && <Loading what="the runs" />}
      {page && (page.runs.length > 0 ? <RunTable runs={page.runs} /> : <NoMatch />)}
      {page && <Pager cursor={cursor} next={page.next} />}
    </>
  );
}

function NoMatch() {
  return (
    <Empty icon="search" title="No run matches">
      <p>Try fewer words, or another outcome or repository.</p>
      <Link to="/" className="button">
        Clear the filters
      </Link>
    </Empty>
  );
}

/** A cursor leads only forwards, so the way back is remembered. From a bookmark, it leads to the newest runs. */
const cursorBefore = new Map<string, string>();

function Pager({ cursor, next }: { cursor: string; next: string | null }) {
  if (!cursor && !next) return null;
  const remember = () => next && next !== cursor && cursorBefore.set(next, cursor);
  return (
    <nav className="pager" aria-label="Pages">
      {cursor && (
        <Link to={hereWith({ cursor: cursorBefore.get(cursor) ?? null })} className="button">
          <Icon name="left" />
          Newer
        </Link>
      )}
      {next && (
        <Link to={hereWith({ cursor: next })} className="button" onClickCapture={remember}>
          Older
          <Icon name="right" />
        </Link>
      )}
    </nav>
  );
}
