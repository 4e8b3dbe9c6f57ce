import { call, calls } from './scripted-model.js';

/** A repository of shell scripts whose tests take milliseconds, for stories that are not about test runners. */
export const GREETER = {
  '.github/patchpilot.yml': 'test: sh test/run.sh\n',
  'README.md': 'Prints a greting.\n',
  'greet.sh': 'echo "Helo, $1"\n',
  'test/run.sh': 'for file in test/*.test.sh; do sh "$file" || exit 1; done\n',
  'test/name.test.sh': 'sh greet.sh Ada | grep -q Ada\n',
};

export const GREETER_ISSUE = { title: 'The greeting is misspelt', body: '`sh greet.sh Ada` prints `Helo, Ada`.' };

export const writesTest = calls(
  call('write_file', {
    path: 'test/hello.test.sh',
    content: 'sh greet.sh Ada | grep -q ^Hello || { echo "expected Hello, got $(sh greet.sh Ada)"; exit 1; }\n',
  }),
  call('submit_test'),
);

/** A turn that replaces the misspelt word, and hands that in. */
export function spells(word: string, words: { cause?: string; title?: string; change?: string } = {}) {
  return calls(
    call('edit_files', { edits: [{ path: 'greet.sh', old_text: 'Helo', new_text: word }] }),
    call('submit_fix', { cause: `It should be ${word}.`, title: `Say ${word}`, change: 'Respells it.', ...words }),
  );
}

/** As the answer to triage, it makes the cheapest whole run: one model call, no sandbox, one comment. */
export const VAGUE = { kind: 'vague', questions: ['What did you run?'] };
export const VAGUE_ISSUE = { title: 'It is broken', body: 'Please mend it.' };

export const givesUp = calls(call('give_up', { reason: 'Nothing looks wrong.' }));
