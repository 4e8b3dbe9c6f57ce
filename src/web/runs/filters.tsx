import { useEffect, useState } from 'react';
import { SearchBox } from '../parts/search-box.js';
import { hereWith, navigate } from '../router.js';
import { STATUSES } from '../statuses.js';

const TYPING_PAUSE_MS = 200;

export type Filter = Record<'text' | 'status' | 'repository', string>;

/** The address holds the filter, so a filtered list can be bookmarked and gone back to. */
export function Filters({ filter, repositories }: { filter: Filter; repositories: readonly string[] }) {
  const [typing, setTyping] = useState<string | null>(null);
  useEffect(() => {
    if (typing === null) return;
    const timer = setTimeout(() => {
      navigate(hereWith({ text: typing, cursor: null }), { replace: filter.text !== '' });
      setTyping(null);
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typing, filter.text]);

  const choose = (changes: Partial<Filter>) => navigate(hereWith({ ...changes, cursor: null }));
  return (
    <search className="filters">
      <SearchBox label="Search titles and repositories" value={typing ?? filter.text} onChange={setTyping} />
      <select aria-label="Outcome" value={filter.status} onChange={(event) => choose({ status: event.target.value })}>
        <option value="">Any outcome</option>
        {Object.entries(STATUSES).map(([status, { label }]) => (
          <option key={status} value={status}>
            {label}
          </option>
        ))}
      </select>
      <select
        aria-label="Repository"
        value={filter.repository}
        onChange={(event) => choose({ repository: event.target.value })}
      >
        <option value="">Any repository</option>
        {[...new Set([...repositories, filter.repository])].filter(Boolean).map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </search>
  );
}
