import type { RunSummary } from '../../app/contract/runs.js';
import { cost, duration } from '../format.js';
import { Badge } from '../parts/badge.js';
import { Ago } from '../parts/text.js';
import { Link, runAddress } from '../router.js';
import { STATUSES } from '../statuses.js';

export function RunTable({ runs }: { runs: readonly RunSummary[] }) {
  return (
    <div className="card">
      <table className="table runs">
        <caption className="unseen">Runs, newest first</caption>
        <thead>
          <tr>
            <th scope="col">Run</th>
            <th scope="col">Outcome</th>
            {['Started', 'Took', 'Cost'].map((name) => (
              <th key={name} scope="col" className="numeric">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {runs.map((run) => (
            <Row key={run.id} run={run} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Row({ run }: { run: RunSummary }) {
  const { id, title, repository, issueNumber, goal, status, pullRequest, startedAt, durationMs, costUsd } = run;
  return (
    <tr>
      <th scope="row">
        <Link to={runAddress(id)}>{title || 'Untitled'}</Link>
        <small>
          {repository}
          {issueNumber !== null && ` #${issueNumber}`} {goal !== 'fix' && <span className="tag">{goal}</span>}
        </small>
      </th>
      <td>
        <span className="row">
          <Badge {...STATUSES[status]} />
          {pullRequest?.state === 'merged' && <Badge label="Merged" tone="merged" />}
        </span>
      </td>
      <td className="numeric">
        <Ago time={startedAt} />
      </td>
      <td className="numeric">{durationMs === null ? '–' : duration(durationMs)}</td>
      <td className="numeric">{cost(costUsd)}</td>
    </tr>
  );
}
