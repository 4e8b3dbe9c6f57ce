// A jest reporter. Unlike --json, it writes as each file ends, so a hang keeps the results that came before it.
const { reportFor, shorten } = require('../report.cjs');

const write = reportFor('jest');

function placeOf(test) {
  const { displayName, id, name } = test.context.config;
  // The id is a hash of the sandbox's path, so the name must come first for the order to be the same everywhere.
  return { file: test.path, project: JSON.stringify([displayName, id || name]) };
}

function textOf(error) {
  const message = String(error.message || '');
  const stack = String(error.stack || '');
  return shorten(stack.includes(message) ? stack : `${message}\n${stack}`);
}

module.exports = class {
  onRunStart() {
    write({ type: 'run' });
  }

  onTestStart(test) {
    write({ type: 'begin', ...placeOf(test) });
  }

  onTestResult(test, { testResults, testExecError, failureMessage }) {
    write({
      type: 'end',
      ...placeOf(test),
      error: testExecError ? textOf(testExecError) || shorten(String(failureMessage)) : undefined,
      tests: testResults.map(({ ancestorTitles, title, status, failureMessages }) => ({
        titles: [...ancestorTitles, title].map(String),
        status,
        error: shorten((failureMessages || []).join('\n\n')),
      })),
    });
  }
};
