import { useState } from 'react';
import type { VisitorModel } from '../../app/contract/requests.js';
import type { Session } from '../../app/contract/session.js';
import { Field, VERBATIM } from '../parts/form.js';

export type Demo = NonNullable<Session['demo']>;

export function visitorModelFrom(field: (name: string) => string): VisitorModel {
  return { provider: field('provider'), model: field('model') || undefined, apiKey: field('apiKey') };
}

/** The key lives in its field alone, and goes with the form. */
export function KeyFields({ providers }: Pick<Demo, 'providers'>) {
  const [chosen, setChosen] = useState(providers[0]?.id);
  const usualModel = providers.find(({ id }) => id === chosen)?.defaultModel;
  return (
    <>
      <div className="fields">
        <Field label="Provider">
          {(control) => (
            <select {...control} name="provider" value={chosen} onChange={(event) => setChosen(event.target.value)}>
              {providers.map(({ id, title }) => (
                <option key={id} value={id}>
                  {title}
                </option>
              ))}
            </select>
          )}
        </Field>
        <Field label="Model" isOptional={Boolean(usualModel)}>
          {(control) => (
            <input {...control} {...VERBATIM} name="model" autoComplete="off" placeholder={usualModel ?? undefined} />
          )}
        </Field>
      </div>
      <Field
        label="Your API key"
        help="The server holds it in memory for this one run, and sends it only to the provider, who bills you. It is stored nowhere."
      >
        {(control) => <input {...control} {...VERBATIM} name="apiKey" type="password" autoComplete="off" />}
      </Field>
    </>
  );
}
