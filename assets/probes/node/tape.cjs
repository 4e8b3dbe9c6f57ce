// biome-ignore-all lint/style/useNodejsImportProtocol: tape runs on very old versions of Node.
// biome-ignore-all lint/complexity/useOptionalChain: the same.
// Listens to tape's tests themselves. Its TAP output numbers assertions, and names neither files nor parents.
const path = require('path');
const { claim, mainScript, onLoad } = require('../report.cjs');
const { journalFor, textOf, comparisonOf, loadErrorOf, declaringFile } = require('./journal.cjs');

claim();
const journal = journalFor('tape');
const program = process.mainModule;
let isAddingStandIn = false;

function describeAssertion(result) {
  const cause = [result.actual, result.error].find((value) => value instanceof Error);
  if (result.operator === 'error' && cause) return textOf(cause);
  const values = 'expected' in result || 'actual' in result ? [comparisonOf(result)] : [];
  return [result.name, ...values, ...(result.at ? [`    at ${result.at}`] : [])].join('\n');
}

/** A test that throws would end the process, and with it every later test. */
function surviveThrow(test) {
  const body = test._cb;
  if (!body) return;
  test._cb = function (...args) {
    try {
      return body.apply(this, args);
    } catch (error) {
      test.error(error || new Error(`The test threw ${error}.`));
      if (!test.calledEnd) test.end();
    }
  };
}

function follow(test, file, parents) {
  const titles = [...parents, test.name];
  const failures = [];
  let hasEnded = false;
  surviveThrow(test);
  test.on('prerun', () => journal.moveTo(file, titles.join(' > ')));
  test.on('test', (child) => follow(child, file, titles));
  test.on('result', (result) => {
    if (typeof result === 'string' || result.ok || result.todo) return;
    if (hasEnded) journal.failFile(file, `After "${test.name}" had ended:\n${describeAssertion(result)}`);
    else failures.push(describeAssertion(result));
  });
  // First, because another listener may start the next test.
  test.prependOnceListener('end', () => {
    hasEnded = true;
    const status = failures.length > 0 ? 'failed' : test._skip || test._todo ? 'skipped' : 'passed';
    journal.test(file, titles, status, failures.join('\n\n'));
  });
}

/** A test that is there only to show a file's failure in the output and the exit status. */
function addStandIn(file, error) {
  isAddingStandIn = true;
  program.require('..')(`${path.relative('.', file)} loads`, (test) => test.end(error));
  isAddingStandIn = false;
}

/** Lets the `tape` program go on to the next file when one does not load, and fail in the end. */
function guard(load) {
  return (file) => {
    if (!path.isAbsolute(file)) return load(file);
    const fail = (error) => {
      journal.failFile(file, loadErrorOf(error, file));
      if (journal.isWanted(file)) addStandIn(file, error);
    };
    journal.moveTo(file);
    try {
      const loading = load(file);
      return loading instanceof Promise ? loading.catch(fail) : loading;
    } catch (error) {
      fail(error);
    }
  };
}

module.exports = (Results) => {
  let suite;
  const { push } = Results.prototype;
  Results.prototype.push = function (test) {
    if (!suite) suite = this.on('done', () => journal.moveTo());
    // Any other harness is one that a test has made.
    if (this !== suite || isAddingStandIn) return push.call(this, test);
    const file = declaringFile() || journal.currentFile() || mainScript();
    follow(test, file, []);
    if (journal.isWanted(file)) push.call(this, test);
    else test.ended = true;
  };

  if (program && mainScript().endsWith('/tape/bin/tape')) {
    program.require = guard(program.require.bind(program));
    onLoad({
      after(file, loaded) {
        if (file.endsWith('/tape/bin/import-or-require.js')) loaded.exports = guard(loaded.exports);
      },
    });
  }
  process.on('uncaughtExceptionMonitor', (error) => {
    if (process.listenerCount('uncaughtException') > 0) return;
    journal.failFile(journal.currentFile() || mainScript(), textOf(error));
  });
  process.on('exit', () => suite || journal.moveTo());
};
