import type { Example, Session } from '../../app/contract/session.js';
import { Section } from '../parts/heading.js';
import { Icon } from '../parts/icon.js';
import { Failure } from '../parts/states.js';
import { Prose } from '../parts/text.js';
import { useAction } from '../request.js';
import { SandboxNotice } from './sandbox-notice.js';
import { startRun } from './start-run.js';

export function Examples({ session: { examples, sandbox, exampleSandbox, sandboxProblem } }: { session: Session }) {
  return (
    <Section title="Try an example" note="No account or key is needed">
      {!exampleSandbox && <SandboxNotice problem={sandboxProblem} />}
      {exampleSandbox && !sandbox && (
        <p className="muted">Their code is PatchPilot's own, so without Docker they run on the server's machine.</p>
      )}
      <ul className="examples">
        {examples.map((example) => (
          <ExampleCard key={example.id} {...example} />
        ))}
      </ul>
    </Section>
  );
}

function ExampleCard({ id, title, description, language }: Example) {
  const action = useAction();
  return (
    <li className="card example">
      <h3>
        <Prose text={title} />
      </h3>
      <p className="muted">
        <Prose text={description} />
      </p>
      <Failure problem={action.problem} />
      <div className="example-foot">
        <span className="tag">{language}</span>
        <button
          type="button"
          className="button"
          aria-label={`Run the example: ${title}`}
          aria-disabled={action.isBusy}
          onClick={() => action.start(() => startRun({ kind: 'example', example: id }))}
        >
          <Icon name={action.isBusy ? 'spinner' : 'play'} />
          Run
        </button>
      </div>
    </li>
  );
}
