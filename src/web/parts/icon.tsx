const PATHS = {
  check: 'M3 8.5l3.2 3.2L13 4.8',
  cross: 'M4 4l8 8M12 4l-8 8',
  dash: 'M4 8h8',
  alert: 'M8 3.5v5.5M8 12.4v.1',
  question: 'M5.6 5.8a2.4 2.4 0 1 1 3.7 2C8.5 8.3 8 8.7 8 9.6M8 12.6v.1',
  target: 'M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11M8 7a1 1 0 1 0 0 2 1 1 0 0 0 0-2',
  clock: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 5v3l2 1.5',
  spinner: 'M8 2.5A5.5 5.5 0 1 1 2.5 8',
  plus: 'M8 3v10M3 8h10',
  play: 'M5 3l8 5-8 5z',
  stop: 'M4 4h8v8H4z',
  retry: 'M13.3 9A5.4 5.4 0 1 1 12 4.4L13.5 6M13.5 2.5V6H10',
  download: 'M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10',
  outside: 'M5 11l6-6M6 5h5v5',
  left: 'M10 3.5 5.5 8l4.5 4.5',
  right: 'M6 3.5 10.5 8 6 12.5',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5l3 3',
  sun: 'M8 5.3a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7',
  moon: 'M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7',
  leave: 'M6 2.5H3v11h3M10.5 5l3 3-3 3M13.5 8h-7',
};
export type IconName = keyof typeof PATHS;

/** Decoration only: the words beside it carry the meaning. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg className={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
