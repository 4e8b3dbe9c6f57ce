import { type ReactNode, type SubmitEvent, useId } from 'react';
import type { Action } from '../request.js';
import { Icon } from './icon.js';

interface FieldProps {
  label: string;
  help?: ReactNode;
  isOptional?: boolean;
  children(control: { id: string; required: boolean; 'aria-describedby'?: string }): ReactNode;
}

export function Field({ label, help, isOptional = false, children }: FieldProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>
        {label} {isOptional && <span className="muted">(optional)</span>}
      </label>
      {children({ id, required: !isOptional, 'aria-describedby': help ? `${id}-help` : undefined })}
      {help && (
        <p id={`${id}-help`} className="muted small">
          {help}
        </p>
      )}
    </div>
  );
}

/** For what is not prose, which a phone must not correct and a browser must not send to a spelling service. */
export const VERBATIM = { autoCapitalize: 'none', autoCorrect: 'off', spellCheck: false } as const;

export function onSubmit(handle: (field: (name: string) => string, form: FormData) => void) {
  return (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    handle((name) => String(data.get(name) ?? '').trim(), data);
  };
}

/** It stays enabled while it waits, since a disabled button would drop the focus. */
export function Submit({ action, children }: { action: Action; children: string }) {
  return (
    <button type="submit" className="button primary" aria-disabled={action.isBusy}>
      {action.isBusy && <Icon name="spinner" />}
      {children}
    </button>
  );
}

interface ChoiceProps<Value> {
  label: string;
  options: readonly (readonly [value: Value, label: string])[];
  value: Value;
  onChange(value: NoInfer<Value>): void;
}

export function Choice<Value extends string>({ label, options, value, onChange }: ChoiceProps<Value>) {
  const name = useId();
  return (
    <fieldset className="choice">
      <legend className="unseen">{label}</legend>
      {options.map(([option, text]) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {text}
        </label>
      ))}
    </fieldset>
  );
}
