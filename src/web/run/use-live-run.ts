import { useEffect, useEffectEvent, useState } from 'react';
import type { RunView } from '../../app/contract/run-view.js';
import type { LogEntry } from '../../app/contract/runs.js';
import { runApi, useResource } from '../request.js';
import { isUnderWay } from '../statuses.js';
import { type Connection, followLog } from './follow-log.js';

/** The server folds the events into the view. The stream brings the log, and tells when the view is behind. */
export function useLiveRun(id: string) {
  const { data: run, problem, reload } = useResource<RunView>(runApi(id));
  const [entries, setEntries] = useState<readonly LogEntry[]>([]);
  const [connection, setConnection] = useState<Connection>('connecting');
  const [round, setRound] = useState(0);
  const exists = run !== null && problem?.status !== 404;

  const reloadIfUnfinished = useEffectEvent(() => {
    if (run && (isUnderWay(run.status) || run.status === 'interrupted')) reload();
  });

  // A new round follows the run afresh: the stream of one that is resumed had ended.
  useEffect(() => {
    if (!exists) return;
    const leaving = new AbortController();
    const onEntries = (added: LogEntry[]) =>
      setEntries((known) => [...known, ...added.filter(({ seq }) => seq > (known.at(-1)?.seq ?? -1))]);
    followLog(id, { onEntries, onConnection: setConnection, onStatus: () => reloadIfUnfinished() }, leaving.signal);
    return () => leaving.abort();
  }, [id, exists, round]);

  const latest = entries.at(-1)?.seq ?? -1;
  const behindAt = run && latest > run.lastSeq ? latest : null;
  useEffect(() => {
    if (behindAt !== null) reload();
  }, [behindAt, reload]);

  function refresh() {
    reload();
    setRound(round + 1);
  }

  return { run, problem, entries, connection, refresh };
}
