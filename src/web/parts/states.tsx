import { Component, type ReactNode } from 'react';
import type { Problem } from '../request.js';
import { Notice } from './badge.js';
import { Icon, type IconName } from './icon.js';
import { Prose } from './text.js';

export function Loading({ what }: { what: string }) {
  return (
    <div className="card loading" role="status">
      <span className="unseen">Loading {what}</span>
      <i />
      <i />
      <i />
    </div>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children: ReactNode }) {
  return (
    <div className="card empty">
      <span className="seal plain">
        <Icon name={icon} />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Failure({ problem, onRetry }: { problem: Problem | null; onRetry?: () => void }) {
  if (!problem) return null;
  return (
    <div role="alert">
      <Notice tone="bad" title={problem.message}>
        <p>
          <Prose text={problem.remedy} />
        </p>
        {onRetry && (
          <button type="button" className="button" onClick={onRetry}>
            Try again
          </button>
        )}
      </Notice>
    </div>
  );
}

/** Without it, React answers a fault in one component with a blank page. */
export class CrashGuard extends Component<{ children: ReactNode }, { hasCrashed: boolean }> {
  override state = { hasCrashed: false };

  static getDerivedStateFromError = () => ({ hasCrashed: true });

  override render() {
    if (!this.state.hasCrashed) return this.props.children;
    const problem = {
      message: 'This page could not be drawn.',
      remedy: 'Load it again: the server may have been upgraded.',
    };
    return <Failure problem={problem} onRetry={() => location.reload()} />;
  }
}
