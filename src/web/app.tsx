import { useEffect } from 'react';
import type { Session } from '../app/contract/session.js';
import { NotFound } from './not-found.js';
import { CrashGuard, Failure, Loading } from './parts/states.js';
import { RegisterApp } from './register-app.js';
import { SESSION, SIGNED_OUT, useResource } from './request.js';
import { navigate, useAddress } from './router.js';
import { RunPage } from './run/run-page.js';
import { RunsPage } from './runs/runs-page.js';
import { Shell } from './shell.js';
import { SignIn, useSignIn } from './sign-in.js';
import { NewRunPage } from './start/new-run.js';
import { PublicDemo } from './start/public-demo.js';

export function App() {
  const { path } = useAddress();
  const { data, problem, reload } = useResource<Session>(SESSION);
  const isSignedOut = problem?.status === 401;
  const session = isSignedOut ? null : data;
  const signIn = useSignIn(reload);

  useEffect(() => {
    addEventListener(SIGNED_OUT, reload);
    return () => removeEventListener(SIGNED_OUT, reload);
  }, [reload]);

  useEffect(() => {
    if (path === '/sign-in' && session?.role === 'operator') navigate('/', { replace: true });
  }, [path, session]);

  function content() {
    if (isSignedOut || path === '/sign-in') return <SignIn {...signIn} />;
    if (session) return <Page key={session.role} path={path} session={session} />;
    return problem ? <Failure problem={problem} onRetry={reload} /> : <Loading what="the workspace" />;
  }

  return (
    <Shell session={session} onSignedOut={reload}>
      <CrashGuard key={path}>{content()}</CrashGuard>
    </Shell>
  );
}

function Page({ path, session }: { path: string; session: Session }) {
  const [, id] = /^\/runs\/([^/]+)\/?$/.exec(path) ?? [];
  if (id) return <RunPage id={decodeURIComponent(id)} session={session} />;
  if (session.demo)
    return ['/', '/new'].includes(path) ? <PublicDemo session={session} demo={session.demo} /> : <NotFound />;
  if (path === '/') return <RunsPage session={session} />;
  if (path === '/new') return <NewRunPage session={session} />;
  if (path === '/setup') return <RegisterApp hasApp={session.hasApp} />;
  return <NotFound />;
}
