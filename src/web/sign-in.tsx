import { useEffect, useEffectEvent } from 'react';
import { Field, onSubmit, Submit, VERBATIM } from './parts/form.js';
import { PageTitle } from './parts/heading.js';
import { Failure } from './parts/states.js';
import { type Action, post, SESSION, useAction } from './request.js';

interface Signing {
  action: Action;
  submit(token: string): void;
}

/** The link that `serve` prints holds the token after its `#`, which reaches no server's log. It is used and wiped. */
export function useSignIn(onSignedIn: () => void): Signing {
  const action = useAction();
  const submit = (token: string) => action.start(() => post(SESSION, { token }).then(onSignedIn));
  const readAddress = useEffectEvent(() => {
    const token = new URLSearchParams(location.hash.slice(1)).get('token');
    if (!token) return;
    history.replaceState(null, '', location.pathname + location.search);
    submit(token);
  });
  useEffect(() => {
    const listener = () => readAddress();
    listener();
    addEventListener('hashchange', listener);
    return () => removeEventListener('hashchange', listener);
  }, []);
  return { action, submit };
}

export function SignIn({ action, submit }: Signing) {
  return (
    <div className="doorway stack">
      <div className="stack tight">
        <PageTitle>Sign in</PageTitle>
        <p className="muted">This workspace shows private code, so it is only for the people who run this server.</p>
      </div>
      <form className="card padded stack" method="post" onSubmit={onSubmit((field) => submit(field('token')))}>
        <Field
          label="Access token"
          help={
            <>
              <code>patchpilot serve</code> prints it when it starts, unless you set your own in{' '}
              <code>PATCHPILOT_WEB_TOKEN</code>.
            </>
          }
        >
          {(control) => (
            <input {...control} {...VERBATIM} name="token" type="password" autoComplete="current-password" />
          )}
        </Field>
        <Failure problem={action.problem} />
        <Submit action={action}>Sign in</Submit>
      </form>
    </div>
  );
}
