import { useEffect, useEffectEvent, useRef, useState } from 'react';
import type { RegisteredApp, RegistrationForm, RegistrationRequest } from '../app/contract/session.js';
import { Field, onSubmit, Submit, VERBATIM } from './parts/form.js';
import { PageTitle } from './parts/heading.js';
import { Empty, Failure, Loading } from './parts/states.js';
import { OutsideLink } from './parts/text.js';
import { post, useAction } from './request.js';
import { navigate } from './router.js';

export function RegisterApp({ hasApp }: { hasApp: boolean }) {
  const [registered, setRegistered] = useState<RegisteredApp | null>(null);
  const finishing = useAction();

  // GitHub's code works once, so it leaves the address before a reload could send it again.
  const finish = useEffectEvent(() => {
    const { code, state } = Object.fromEntries(new URLSearchParams(location.search));
    if (!code) return;
    navigate('/setup', { replace: true });
    finishing.start(() => post<RegisteredApp>('/api/app', { code, state: state ?? '' }).then(setRegistered));
  });
  useEffect(() => finish(), []);

  function content() {
    if (registered) return <NextSteps {...registered} />;
    if (finishing.isBusy) return <Loading what="the App's credentials" />;
    if (!hasApp) return <Registration />;
    return (
      <Empty icon="check" title="This server has its App">
        <p>Label an issue “patchpilot” in a repository where it is installed, and the run appears here.</p>
      </Empty>
    );
  }

  return (
    <div className="narrow stack">
      <div className="stack tight">
        <PageTitle>Register the GitHub App</PageTitle>
        <p className="muted">
          With an App of your own, labelling an issue starts a run, and a proved fix becomes a pull request.
        </p>
      </div>
      <Failure problem={finishing.problem} />
      {content()}
    </div>
  );
}

function Registration() {
  const action = useAction();
  const [handover, setHandover] = useState<RegistrationForm | null>(null);
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (handover) form.current?.submit();
  }, [handover]);

  const submit = onSubmit((field) => {
    const request: RegistrationRequest = {
      publicUrl: field('publicUrl'),
      organization: field('organization') || undefined,
    };
    action.start(() => post<RegistrationForm>('/api/app/manifest', request).then(setHandover));
  });
  return (
    <>
      <form className="card padded stack" onSubmit={submit}>
        <Field
          label="This server's public address"
          help="GitHub sends its webhooks there. On a laptop, give the address of a tunnel."
        >
          {(control) => (
            <input
              {...control}
              {...VERBATIM}
              name="publicUrl"
              type="url"
              placeholder="https://patchpilot.example.com"
            />
          )}
        </Field>
        <Field label="Organization" isOptional help="Without one, the App belongs to your own account.">
          {(control) => <input {...control} {...VERBATIM} name="organization" maxLength={39} />}
        </Field>
        <Failure problem={action.problem} />
        <div className="row">
          <Submit action={action}>Continue on GitHub</Submit>
          <span className="muted small">You confirm there, and come back to this page.</span>
        </div>
      </form>
      <p className="muted small">
        For an App that you already have, set <code>APP_ID</code>, <code>PRIVATE_KEY_PATH</code> and{' '}
        <code>WEBHOOK_SECRET</code> in <code>.env</code>, and start the server again.
      </p>
      <form ref={form} hidden method="post" action={handover?.action}>
        <input type="hidden" name="manifest" value={handover?.manifest ?? ''} />
      </form>
    </>
  );
}

function NextSteps({ name, installUrl, envFile }: RegisteredApp) {
  return (
    <div className="card padded stack tight" role="status">
      <h2>{name} is registered</h2>
      <ol className="numbered">
        <li>
          Stop this server and start it again. It reads the credentials from <code className="path">{envFile}</code>.
        </li>
        <li>
          <OutsideLink to={installUrl}>Install the App on your repositories</OutsideLink>
        </li>
        <li>
          Label an issue <code>patchpilot</code>.
        </li>
      </ol>
    </div>
  );
}
