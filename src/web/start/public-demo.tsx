import { useState } from 'react';
import type { RunPage } from '../../app/contract/runs.js';
import type { Example, Session } from '../../app/contract/session.js';
import { amount } from '../format.js';
import { Notice } from '../parts/badge.js';
import { Choice, Field, onSubmit, Submit } from '../parts/form.js';
import { PageTitle, Section } from '../parts/heading.js';
import { Failure } from '../parts/states.js';
import { useAction, useResource } from '../request.js';
import { RunTable } from '../runs/run-table.js';
import { Examples } from './examples.js';
import { type Demo, KeyFields, visitorModelFrom } from './key-fields.js';
import { filesFrom, PastedFiles } from './pasted-files.js';
import { startRun } from './start-run.js';

const REFRESH_MS = 10_000;

export function PublicDemo({ session, demo }: { session: Session; demo: Demo }) {
  const runs = useResource<RunPage>('/api/runs', REFRESH_MS).data?.runs ?? [];
  const { runsPerHour, runSeconds, keptMinutes } = demo.limits;
  const canRunCode = session.sandbox !== null;
  return (
    <div className={canRunCode ? 'stack loose' : 'narrow stack loose'}>
      <div className="hero stack tight">
        <PageTitle>{canRunCode ? 'Watch a bug get fixed, with proof' : 'Get a suggestion for a bug'}</PageTitle>
        <p className="muted">
          PatchPilot calls a fix verified only when it saw a test fail before the change and pass after it.
        </p>
        {!canRunCode && (
          <Notice tone="warn" title="This server has no sandbox, so it runs no code.">
            <p>You will get a diff marked unverified: a model's suggestion that no test has checked.</p>
          </Notice>
        )}
      </div>
      <div className={canRunCode ? 'split' : undefined}>
        {canRunCode && <Examples session={session} />}
        <Section title="Bring a bug">
          <BugForm demo={demo} samples={canRunCode ? [] : session.examples} />
        </Section>
      </div>
      {runs.length > 0 && (
        <Section title="Your runs">
          <RunTable runs={runs} />
        </Section>
      )}
      <p className="muted small">
        You may start {amount(runsPerHour, 'run')} an hour, of up to {amount(runSeconds, 'second')} each. Other visitors
        cannot see them, and they are forgotten after {amount(keptMinutes, 'minute')}.
      </p>
    </div>
  );
}

const SOURCES = [
  ['example', 'Pick a sample'],
  ['files', 'Paste files'],
] as const;

/** `samples` are those that need the visitor's key: without a sandbox, only a model can suggest anything. */
function BugForm({ demo, samples }: { demo: Demo; samples: readonly Example[] }) {
  const [kind, setKind] = useState<'example' | 'files'>(samples.length > 0 ? 'example' : 'files');
  const action = useAction();
  const submit = onSubmit((field, form) => {
    const bug =
      kind === 'files' ? { kind, files: filesFrom(form), issue: field('issue') } : { kind, example: field('example') };
    action.start(() => startRun({ ...bug, model: visitorModelFrom(field) }));
  });
  return (
    <form className="card padded stack" method="post" onSubmit={submit}>
      {samples.length > 0 && <Choice label="The code" options={SOURCES} value={kind} onChange={setKind} />}
      {kind === 'example' ? (
        <Field label="Sample">
          {(control) => (
            <select {...control} name="example">
              {samples.map(({ id, title, language }) => (
                <option key={id} value={id}>
                  {title} ({language})
                </option>
              ))}
            </select>
          )}
        </Field>
      ) : (
        <>
          <PastedFiles limits={demo.limits} />
          <Field label="The bug" help="What goes wrong, and what should happen. An example helps most.">
            {(control) => (
              <textarea {...control} name="issue" rows={3} placeholder="page_count(11, 5) returns 2, expected 3" />
            )}
          </Field>
        </>
      )}
      <KeyFields providers={demo.providers} />
      <Failure problem={action.problem} />
      <div className="row">
        <Submit action={action}>Start the run</Submit>
      </div>
    </form>
  );
}
