// biome-ignore-all lint/style/useNodejsImportProtocol: ava 3 runs on versions of Node that lack the prefix.
// biome-ignore-all lint/complexity/useOptionalChain: the same.
// In ava's main process: listens to the events that its own reporters get.
const path = require('path');
const { pathToFileURL } = require('url');
const { claim, shorten, onLoad } = require('../report.cjs');
const { journalFor, textOf, loadErrorOf } = require('./journal.cjs');

claim();

const FILE_FAILURES = ['hook-failed', 'uncaught-exception', 'unhandled-rejection', 'internal-error'];

function describeError(error) {
  const details = (error.formattedDetails || error.values || []).map(
    ({ label, formatted }) => `${label}\n${formatted}`,
  );
  const text = error.formattedError || error.formatted || textOf(error);
  // For a thrown error, the details only repeat the stack.
  return /^Error thrown in test|^Rejected promise returned by test/.test(error.message) && error.stack
    ? error.stack
    : [...details, text].join('\n');
}

function listen(journal, status) {
  const outputs = new Map();
  const stopped = new Set();
  status.on('stateChange', (event) => {
    const { type, testFile: file, title, err } = event;
    if (type === 'timeout') for (const [name, titles] of event.pendingTests) if (titles.size > 0) stopped.add(name);
    if (!file) return;
    if (type === 'worker-stderr') outputs.set(file, shorten(`${outputs.get(file) || ''}${Buffer.from(event.chunk)}`));
    if (type === 'selected-test' && (event.skip || event.todo)) journal.test(file, [title], 'skipped');
    if (type === 'test-passed') journal.test(file, [title], event.knownFailing ? 'skipped' : 'passed');
    if (type === 'test-failed') journal.test(file, [title], 'failed', describeError(err));
    if (FILE_FAILURES.includes(type)) {
      journal.failFile(file, err.name === 'SyntaxError' ? loadErrorOf(err, file) : describeError(err));
    }
    if (type === 'worker-failed') {
      journal.failFile(file, err ? describeError(err) : `The file's process ended early.\n${outputs.get(file) || ''}`);
    }
    if (type === 'process-exit') stopped.add(file);
    if (type === 'worker-finished' && !stopped.has(file)) journal.close(file);
  });
  const { observeWorker } = status;
  status.observeWorker = (worker, file, ...rest) => {
    journal.open(file);
    return observeWorker.call(status, worker, file, ...rest);
  };
}

/** ava takes patterns, not paths. A script's own patterns stand, since more of them would only add files. */
function narrowed(selection, { chosen }) {
  if (!chosen || !selection.filter || selection.filter.length > 0) return selection;
  const patternFor = (file) => path.relative('.', file).replace(/[^\w/.-]/g, '?');
  // Having nothing to run is no failure, and must not stop the script's next step.
  process.on('exit', () => {
    process.exitCode = 0;
  });
  return { ...selection, filter: [...chosen].map((file) => ({ pattern: patternFor(file), lineNumbers: null })) };
}

function follow(Api) {
  const { run } = Api.prototype;
  Api.prototype.run = function (selection = {}, ...rest) {
    const journal = journalFor('ava');
    this.options.failFast = false;
    this.on('run', (plan) => listen(journal, plan.status));
    return run.call(this, narrowed(selection, journal), ...rest);
  };
}

module.exports = (program) => {
  const api = program.replace(/(entrypoints\/)?cli\.m?js$/, 'lib/api.js');
  if (!program.includes('/ava/entrypoints/'))
    return onLoad({ after: (file, { exports }) => file === api && follow(exports) });
  // From version 4 it is an ES module. ava reads its settings before it starts a run, so this comes in time.
  import(pathToFileURL(api).href).then((module) => follow(module.default)).catch(() => {});
};
