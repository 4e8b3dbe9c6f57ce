import { useRef } from 'react';
import type { RunId } from '../../app/contract/requests.js';
import { Icon } from '../parts/icon.js';
import { type Action, upload } from '../request.js';
import { navigate, runAddress } from '../router.js';

export function OpenTrace({ action }: { action: Action }) {
  const picker = useRef<HTMLInputElement>(null);

  function open(input: HTMLInputElement) {
    const file = input.files?.[0];
    // Otherwise picking the same file again would be no change.
    input.value = '';
    if (!file) return;
    action.start(async () => {
      const { id } = await upload<RunId>('/api/traces', 'application/x-ndjson', file);
      navigate(runAddress(id));
    });
  }

  return (
    <>
      <input ref={picker} type="file" accept=".jsonl" hidden onChange={(event) => open(event.target)} />
      <button
        type="button"
        className="button"
        title="The events.jsonl of a run on the command line"
        aria-disabled={action.isBusy}
        onClick={() => picker.current?.click()}
      >
        {action.isBusy && <Icon name="spinner" />}
        Open a trace
      </button>
    </>
  );
}
