import { useId } from 'react';
import type { NewRun } from '../../app/contract/requests.js';
import type { Session } from '../../app/contract/session.js';
import { Choice, Field, onSubmit, Submit, VERBATIM } from '../parts/form.js';
import { PageTitle, Section } from '../parts/heading.js';
import { Failure } from '../parts/states.js';
import { useAction } from '../request.js';
import { hereWith, navigate, useAddress } from '../router.js';
import { Examples } from './examples.js';
import { SandboxNotice } from './sandbox-notice.js';
import { startRun } from './start-run.js';

const KINDS = [
  ['issue', 'Fix an issue'],
  ['migration', 'Migrate an API'],
] as const;
type Kind = (typeof KINDS)[number][0];

const TEST_COMMAND_HELP: Record<Kind, string> = {
  issue: 'One that fails because of the problem. Without it, the run writes a test.',
  migration: "One that must pass afterwards. Without it, the repository's tests serve.",
};

const WITHOUT_MODEL: Record<Kind, string> = {
  issue: 'No model is set, so only quoted diffs and small edits are tried.',
  migration: 'No model is set, and writing a migration takes one.',
};

function requestFrom(kind: Kind, field: (name: string) => string): NewRun {
  const optional = (name: string) => field(name) || undefined;
  const common = { repository: field('repository'), hint: optional('hint'), testCommand: optional('testCommand') };
  if (kind === 'issue') return { kind, ...common, issue: field('issue') };
  return {
    kind,
    ...common,
    vendor: field('vendor'),
    to: field('to'),
    urls: field('urls').match(/\S+/g) ?? undefined,
    adapter: optional('adapter'),
    cases: optional('cases'),
    audit: optional('audit'),
  };
}

export function NewRunPage({ session }: { session: Session }) {
  return (
    <div className="stack loose">
      <div className="stack tight">
        <PageTitle>New run</PageTitle>
        <p className="muted">It works on a copy and leaves your files alone. You get the patch, with its proof.</p>
      </div>
      <div className="split">
        <Section title="Your repository">
          <RunForm session={session} />
        </Section>
        <Examples session={session} />
      </div>
    </div>
  );
}

function RunForm({ session: { folder, vendors, model, sandboxProblem } }: { session: Session }) {
  const kind = useAddress().query.get('kind') === 'migration' ? 'migration' : 'issue';
  const action = useAction();
  const choose = (chosen: Kind) => navigate(hereWith({ kind: chosen }), { replace: true });
  const submit = onSubmit((field) => action.start(() => startRun(requestFrom(kind, field))));
  return (
    <form className="card padded stack" onSubmit={submit}>
      <SandboxNotice problem={sandboxProblem} />
      <Choice label="What to do" options={KINDS} value={kind} onChange={choose} />
      <Field label="Repository" help="A folder on the server's machine, a git URL, or owner/name on GitHub.">
        {(control) => <input {...control} {...VERBATIM} name="repository" placeholder={folder ?? undefined} />}
      </Field>
      {kind === 'issue' ? <IssueField /> : <MigrationFields vendors={vendors} />}
      <Field label="Test command" isOptional help={TEST_COMMAND_HELP[kind]}>
        {(control) => <input {...control} {...VERBATIM} name="testCommand" className="path" />}
      </Field>
      <Field label="Hint" isOptional>
        {(control) => <input {...control} name="hint" placeholder="Where to look, or what to leave alone" />}
      </Field>
      <Failure problem={action.problem} />
      <div className="row">
        <Submit action={action}>Start the run</Submit>
        <span className="muted small">{model ? `With ${model}` : WITHOUT_MODEL[kind]}</span>
      </div>
    </form>
  );
}

function IssueField() {
  return (
    <Field label="Issue" help="What goes wrong and what should happen, or the URL of an issue on GitHub.">
      {(control) => (
        <textarea {...control} name="issue" rows={6} placeholder="pageCount(11, 5) returns 2, expected 3" />
      )}
    </Field>
  );
}

function MigrationFields({ vendors }: { vendors: readonly string[] }) {
  const list = useId();
  return (
    <>
      <div className="fields">
        <Field label="Vendor">{(control) => <input {...control} {...VERBATIM} name="vendor" list={list} />}</Field>
        <Field label="Target version">{(control) => <input {...control} {...VERBATIM} name="to" />}</Field>
      </div>
      <datalist id={list}>
        {vendors.map((vendor) => (
          <option key={vendor} value={vendor} />
        ))}
      </datalist>
      <Field label="Documentation" isOptional help="Addresses of the vendor's own pages, one to a line.">
        {(control) => <textarea {...control} {...VERBATIM} name="urls" rows={3} />}
      </Field>
      <div className="fields">
        <Field label="Adapter" isOptional help="A function to hold to cases, as FILE:FUNCTION.">
          {(control) => <input {...control} {...VERBATIM} name="adapter" className="path" />}
        </Field>
        <Field label="Cases" isOptional help="A JSON file in the repository, with inputs and outputs.">
          {(control) => <input {...control} {...VERBATIM} name="cases" className="path" />}
        </Field>
      </div>
      <Field label="Audit" isOptional help="A file of cases, or a folder of tests, that the model never sees.">
        {(control) => <input {...control} {...VERBATIM} name="audit" className="path" />}
      </Field>
    </>
  );
}
