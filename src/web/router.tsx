import { type ComponentProps, type MouseEvent, useMemo, useSyncExternalStore } from 'react';

function subscribe(onChange: () => void): () => void {
  addEventListener('popstate', onChange);
  return () => removeEventListener('popstate', onChange);
}

/** `replace` is for a change that the back button should skip, such as one more letter of a search. */
export function navigate(address: string, { replace = false } = {}): void {
  const isAnotherPage = new URL(address, location.href).pathname !== location.pathname;
  history[replace ? 'replaceState' : 'pushState'](null, '', address);
  if (isAnotherPage) scrollTo({ top: 0, behavior: 'instant' });
  dispatchEvent(new PopStateEvent('popstate'));
}

export function useAddress(): { path: string; query: URLSearchParams } {
  const path = useSyncExternalStore(subscribe, () => location.pathname);
  const search = useSyncExternalStore(subscribe, () => location.search);
  return useMemo(() => ({ path, query: new URLSearchParams(search) }), [path, search]);
}

type Changes = Record<string, string | null>;

/** An empty value is left out. */
export function withQuery(path: string, values: Changes): string {
  const query = String(
    new URLSearchParams(Object.entries(values).flatMap(([name, value]) => (value ? [[name, value]] : []))),
  );
  return query ? `${path}?${query}` : path;
}

/** The present address, with some of its query changed. */
export const hereWith = (changes: Changes) =>
  withQuery(location.pathname, { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });

export const runAddress = (id: string) => `/runs/${encodeURIComponent(id)}`;

export function Link({ to, ...rest }: { to: string } & ComponentProps<'a'>) {
  function follow(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to, { replace: to === location.pathname + location.search });
  }
  return <a href={to} onClick={follow} {...rest} />;
}
