import { type ReactNode, useEffect, useState } from 'react';
import { ago, webAddress } from '../format.js';
import { Icon } from './icon.js';

export function Scroller({ label, children }: { label: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y: Safari lets the keyboard scroll only what can take the focus, and this is no fieldset.
    <div className="scroller" role="group" aria-label={label} tabIndex={0}>
      {children}
    </div>
  );
}

export function Output({ label, text }: { label: string; text: string }) {
  return (
    <Scroller label={label}>
      <pre className="output">{text.trimEnd() || '(no output)'}</pre>
    </Scroller>
  );
}

/** Sets what stands in backticks as code. Nothing else of Markdown is read. */
export function Prose({ text }: { text: string }) {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
}

interface OutsideLinkProps {
  to: string | null | undefined;
  className?: string;
  children: ReactNode;
}

export function OutsideLink({ to, className, children }: OutsideLinkProps) {
  const href = webAddress(to);
  if (!href) return <span>{children}</span>;
  return (
    <a href={href} className={className} target="_blank" rel="noreferrer">
      {children}
      <Icon name="outside" />
    </a>
  );
}

export function useNow(everyMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

export function Ago({ time }: { time: string }) {
  const now = useNow(30_000);
  return (
    <time dateTime={time} title={new Date(time).toString()}>
      {ago(time, now)}
    </time>
  );
}
