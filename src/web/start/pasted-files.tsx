import { useState } from 'react';
import { number } from '../format.js';
import { Field, VERBATIM } from '../parts/form.js';
import { Icon } from '../parts/icon.js';
import type { Demo } from './key-fields.js';

export function filesFrom(form: FormData): { path: string; content: string }[] {
  const contents = form.getAll('content');
  return form.getAll('path').map((path, index) => ({ path: String(path).trim(), content: String(contents[index]) }));
}

export function PastedFiles({ limits }: Pick<Demo, 'limits'>) {
  const [keys, setKeys] = useState([0]);
  return (
    <>
      {keys.map((key, index) => (
        <div key={key} className="pasted stack tight">
          <div className="pasted-head">
            <Field label={`Name of file ${index + 1}`}>
              {(control) => (
                <input {...control} {...VERBATIM} name="path" className="path" maxLength={200} placeholder="pager.py" />
              )}
            </Field>
            {keys.length > 1 && (
              <button
                type="button"
                className="button quiet square"
                aria-label={`Remove file ${index + 1}`}
                onClick={() => setKeys(keys.filter((other) => other !== key))}
              >
                <Icon name="cross" />
              </button>
            )}
          </div>
          <Field label={`Code of file ${index + 1}`}>
            {(control) => (
              <textarea
                {...control}
                {...VERBATIM}
                name="content"
                required={false}
                className="path"
                rows={7}
                wrap="off"
              />
            )}
          </Field>
        </div>
      ))}
      <div className="row">
        {keys.length < limits.files && (
          <button type="button" className="button" onClick={() => setKeys([...keys, Math.max(...keys) + 1])}>
            <Icon name="plus" />
            Add a file
          </button>
        )}
        <span className="muted small">
          Up to {limits.files} files, and {number(Math.floor(limits.bytes / 1024))} KB in all.
        </span>
      </div>
    </>
  );
}
