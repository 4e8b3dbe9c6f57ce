import { type ReactNode, useEffect, useId, useRef } from 'react';

let isFirstPage = true;

/** Names the page in its tab too. After a change of page it takes the focus, as a page that was loaded anew would. */
export function PageTitle({ children }: { children: string }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${children} · PatchPilot`;
  }, [children]);
  useEffect(() => {
    if (!isFirstPage) heading.current?.focus({ preventScroll: true });
    isFirstPage = false;
  }, []);
  return (
    <h1 ref={heading} tabIndex={-1}>
      {children}
    </h1>
  );
}

export function Section({ title, note, children }: { title: string; note?: ReactNode; children: ReactNode }) {
  const id = useId();
  return (
    <section className="section" aria-labelledby={id}>
      <div className="section-head">
        <h2 id={id}>{title}</h2>
        {note && <div className="muted small">{note}</div>}
      </div>
      {children}
    </section>
  );
}
