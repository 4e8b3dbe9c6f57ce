import type { ReactNode } from 'react';
import type { Session } from '../app/contract/session.js';
import { Badge } from './parts/badge.js';
import { Icon } from './parts/icon.js';
import { Failure } from './parts/states.js';
import { ThemeSwitch } from './parts/theme-switch.js';
import { remove, SESSION, useAction } from './request.js';
import { Link, useAddress } from './router.js';

interface Props {
  session: Session | null;
  onSignedOut(): void;
  children: ReactNode;
}

export function Shell({ session, onSignedOut, children }: Props) {
  const leaving = useAction();
  const isOperator = session?.role === 'operator';
  return (
    <>
      <header className="top">
        <a className="skip button" href="#main">
          Skip to the content
        </a>
        <Link to="/" className="brand">
          <span className="brand-name">PatchPilot</span>
        </Link>
        {session?.demo && <Badge label="Public demo" />}
        {isOperator && (
          <nav aria-label="Main">
            <NavLink to="/">Runs</NavLink>
            <NavLink to="/new">New run</NavLink>
          </nav>
        )}
        <div className="top-tools">
          <ThemeSwitch />
          {isOperator && (
            <button
              type="button"
              className="button quiet square"
              aria-label="Sign out"
              title="Sign out"
              onClick={() => leaving.start(() => remove(SESSION).then(onSignedOut))}
            >
              <Icon name="leave" />
            </button>
          )}
        </div>
      </header>
      <main id="main" tabIndex={-1} className="stack">
        <Failure problem={leaving.problem} />
        {children}
      </main>
      <footer className="bottom">
        <span>No proof, no pull request.</span>
        {isOperator && !session.hasApp && <Link to="/setup">Register the GitHub App</Link>}
        {isOperator && <a href="/api/openapi.json">API</a>}
        {session && <span>Version {session.version}</span>}
      </footer>
    </>
  );
}

function NavLink({ to, children }: { to: string; children: string }) {
  return (
    <Link to={to} aria-current={useAddress().path === to ? 'page' : undefined}>
      {children}
    </Link>
  );
}
