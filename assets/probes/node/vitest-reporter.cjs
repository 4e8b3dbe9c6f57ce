// A reporter for vitest 1 to 4. Their hooks differ, so each only prompts a look at the tasks, which do not.
const { journalFor, textOf } = require('./journal.cjs');

const STATUSES = { pass: 'passed', fail: 'failed' };

const journal = journalFor('vitest');
const written = new Set();

const stateOf = (task) => task.result?.state ?? task.mode;
const hasEnded = (task) => !['run', 'only', 'queued'].includes(stateOf(task));

function describeError(error) {
  // Some of the errors for a file that does not parse say which only in a property.
  const place = /^Failed to parse source/.test(error.message) && (error.id ?? error.__vitest_rollup_error__?.id);
  return [textOf(error), error.diff, place && `At file: ${place}`].filter(Boolean).join('\n');
}

const errorsOf = (task) => (task.result?.errors ?? []).map(describeError).join('\n\n');

function writeSuite(file, suite, titles, isBroken) {
  const error = errorsOf(suite);
  if (error) journal.failFile(file.filepath, titles.length > 0 ? `In "${titles.join(' > ')}":\n${error}` : error);
  for (const task of suite.tasks) {
    const path = [...titles, task.name];
    const status = STATUSES[stateOf(task)];
    if (task.type === 'suite') writeSuite(file, task, path, isBroken || Boolean(error));
    // vitest calls the tests behind a failed hook skipped. With no result, they fail with their file.
    else if (status || (hasEnded(task) && !isBroken && !error)) {
      journal.test(file.filepath, path, status ?? 'skipped', errorsOf(task), file.projectName);
    }
  }
}

function writeFile(file) {
  if (written.has(file.id)) return;
  written.add(file.id);
  writeSuite(file, file, [], false);
  if (hasEnded(file)) journal.close(file.filepath);
  else journal.open(file.filepath);
}

/** A filter among the arguments would add to those of the script. */
function narrow(vitest) {
  const { runFiles } = vitest;
  const isWanted = (specification) => journal.isWanted(specification.moduleId ?? specification[1]);
  vitest.runFiles = (specifications, ...rest) => runFiles.call(vitest, specifications.filter(isWanted), ...rest);
  vitest.config.passWithNoTests = true;
}

module.exports = class {
  onInit(vitest) {
    this.state = vitest.state;
    for (const { config } of [vitest, ...vitest.projects]) config.bail = 0;
    if (journal.chosen) narrow(vitest);
  }

  onCollected(files = []) {
    for (const { filepath } of files) journal.open(filepath);
  }

  onTestModuleQueued({ moduleId }) {
    journal.open(moduleId);
  }

  onTaskUpdate(updates) {
    for (const [id] of updates) {
      const task = this.state.idMap.get(id);
      if (task?.filepath && hasEnded(task)) writeFile(task);
    }
  }

  onFinished() {
    this.state.getFiles().forEach(writeFile);
    for (const error of this.state.getUnhandledErrors()) {
      if (error?.VITEST_TEST_PATH) journal.failFile(error.VITEST_TEST_PATH, describeError(error));
    }
  }

  onTestRunEnd() {
    this.onFinished();
  }
};
