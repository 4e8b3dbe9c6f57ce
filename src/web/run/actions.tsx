import { type RefObject, useId, useRef, useState } from 'react';
import type { Retry, RunId } from '../../app/contract/requests.js';
import type { RunView } from '../../app/contract/run-view.js';
import { Field, onSubmit, Submit } from '../parts/form.js';
import { Icon } from '../parts/icon.js';
import { Failure } from '../parts/states.js';
import { post, runApi, useAction } from '../request.js';
import { navigate, runAddress } from '../router.js';
import { type Demo, KeyFields, visitorModelFrom } from '../start/key-fields.js';

interface Props {
  run: RunView;
  demo: Demo | null;
  onChanged(): void;
}

export function Actions({ run, demo, onChanged }: Props) {
  const action = useAction();
  const dialog = useRef<HTMLDialogElement>(null);
  const [isStopping, setStopping] = useState(false);
  const can = (name: RunView['actions'][number]) => run.actions.includes(name);

  async function ask(verb: 'stop' | 'retry' | 'resume', body: Retry = {}) {
    const { id } = await post<RunId>(`${runApi(run.id)}/${verb}`, body);
    setStopping(verb === 'stop');
    dialog.current?.close();
    if (id === run.id) onChanged();
    else navigate(runAddress(id));
  }

  return (
    <div className="actions stack tight">
      <div className="row">
        {can('stop') && (
          <button
            type="button"
            className="button"
            aria-disabled={action.isBusy || isStopping}
            onClick={() => isStopping || action.start(() => ask('stop'))}
          >
            <Icon name={isStopping ? 'spinner' : 'stop'} />
            {isStopping ? 'Stopping' : 'Stop'}
          </button>
        )}
        {can('resume') && (
          <button
            type="button"
            className="button primary"
            aria-disabled={action.isBusy}
            onClick={() => action.start(() => ask('resume'))}
          >
            <Icon name={action.isBusy ? 'spinner' : 'play'} />
            Resume
          </button>
        )}
        {can('retry') && (
          <button type="button" className="button" aria-haspopup="dialog" onClick={() => dialog.current?.showModal()}>
            <Icon name="retry" />
            Retry
          </button>
        )}
        {can('export') && (
          <a className="button" href={`${runApi(run.id)}/export`} download>
            <Icon name="download" />
            Export
          </a>
        )}
        {can('patch') && (
          <a
            className={run.status === 'verified' ? 'button primary' : 'button'}
            href={`${runApi(run.id)}/patch`}
            download
          >
            <Icon name="download" />
            {run.status === 'unverified' ? 'Unverified patch' : 'Patch'}
          </a>
        )}
      </div>
      <Failure problem={action.problem} />
      {can('retry') && (
        <RetryDialog dialog={dialog} demo={run.model ? demo : null} retry={(body) => ask('retry', body)} />
      )}
    </div>
  );
}

interface RetryProps {
  dialog: RefObject<HTMLDialogElement | null>;
  /** Given if a visitor must bring the key again. */
  demo: Demo | null;
  retry(body: Retry): Promise<void>;
}

function RetryDialog({ dialog, demo, retry }: RetryProps) {
  const action = useAction();
  const title = useId();
  const submit = onSubmit((field) =>
    action.start(() => retry({ hint: field('hint') || undefined, model: demo ? visitorModelFrom(field) : undefined })),
  );
  return (
    <dialog ref={dialog} className="card padded" aria-labelledby={title}>
      <form className="stack" method="post" onSubmit={submit}>
        <h2 id={title}>Retry with a hint</h2>
        <Field label="Hint" isOptional help="The new run knows every hypothesis that has failed so far.">
          {(control) => (
            <textarea {...control} name="hint" rows={3} placeholder="Where to look, or what to leave alone" />
          )}
        </Field>
        {demo && <KeyFields providers={demo.providers} />}
        <Failure problem={action.problem} />
        <div className="row">
          <Submit action={action}>Start the retry</Submit>
          <button type="button" className="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
        </div>
      </form>
    </dialog>
  );
}
