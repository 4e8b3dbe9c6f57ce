// biome-ignore-all lint/style/useNodejsImportProtocol: mocha runs on very old versions of Node.
// biome-ignore-all lint/complexity/useOptionalChain: the same.
// Listens to mocha's runner, beside whichever reporter the project has chosen.
const path = require('path');
const { isOn, claim } = require('../report.cjs');
const { journalFor, textOf, comparisonOf, loadErrorOf, declaringFile } = require('./journal.cjs');

const declaredIn = new WeakMap();
const standIns = new WeakSet();
const interfaces = new WeakMap();
let journal;
/** The instance that runs the suite. Another that starts meanwhile belongs to a test. */
let owner;

function isSuite(mocha) {
  // Not before now: mocha's launcher loads the library too, and may then start a second process.
  if (!journal && isOn()) {
    claim();
    journal = journalFor('mocha');
  }
  if (journal && !owner) owner = mocha;
  return owner === mocha;
}

function fileOf(runnable) {
  const file = declaredIn.get(runnable) || declaredIn.get(runnable.parent) || runnable.file;
  return file ? path.resolve(file) : journal.currentFile();
}

/** Suites without a title add nothing, and neither does the root. */
function titlesOf(test) {
  if (test.titlePath) return test.titlePath().filter(Boolean);
  return [...(test.parent ? titlesOf(test.parent) : []), test.title].filter(Boolean);
}

function describeError(error) {
  const { expected, actual, showDiff, generatedMessage } = error || {};
  const hasValues = showDiff !== false && !generatedMessage && (expected !== undefined || actual !== undefined);
  return hasValues ? `${textOf(error)}\n${comparisonOf(error)}` : textOf(error);
}

/** mocha gives up at the first file that does not load. Returns what to call instead, for the others to run. */
function beginLoading(mocha, file) {
  const { suite } = mocha;
  const [suites, tests] = [suite.suites.slice(), suite.tests.slice()];
  mocha.files = [file];
  journal.moveTo(path.resolve(file));
  return (error) => {
    journal.failFile(path.resolve(file), loadErrorOf(error, path.resolve(file)));
    // The interface still thinks that it is inside the `describe` that threw.
    suite.removeAllListeners('pre-require').removeAllListeners('require');
    mocha.ui(interfaces.get(mocha));
    Object.assign(suite, { suites, tests });
    const standIn = new mocha.constructor.Test(`${path.relative('.', file)} loads`, () => Promise.reject(error));
    standIn.file = file;
    standIns.add(standIn);
    suite.addTest(standIn);
  };
}

/** Every file is loaded, wanted or not, since any of them may set up what the others need. */
function prune(suite) {
  suite.bail(false);
  suite.tests = suite.tests.filter((test) => journal.isWanted(fileOf(test)));
  suite.suites.forEach(prune);
}

function listen(runner) {
  const reported = new WeakSet();
  const report = (test, status, error) => {
    if (standIns.has(test)) return;
    // A hook has no result of its own, and a test can fail again after it has ended.
    if (test.type !== 'test' || reported.has(test)) journal.failFile(fileOf(test), `In ${test.title}:\n${error}`);
    else journal.test(fileOf(test), titlesOf(test), status, error);
    reported.add(test);
  };
  runner.on('suite', (suite) => suite.file && journal.moveTo(fileOf(suite)));
  runner.on('test', (test) => journal.moveTo(fileOf(test), test.title));
  runner.on('pass', (test) => report(test, 'passed'));
  runner.on('pending', (test) => report(test, 'skipped'));
  // First, because the reporter turns the compared values into text.
  runner.prependListener('fail', (test, error) => report(test, 'failed', describeError(error)));
  runner.on('end', () => {
    journal.moveTo();
    owner = undefined;
  });
}

/** Replaces a method for the instance that runs the suite. */
function override(prototype, name, method) {
  const original = prototype[name];
  if (!original) return;
  prototype[name] = function (...args) {
    return isSuite(this) ? method(this, original.bind(this), ...args) : original.apply(this, args);
  };
}

function notePlaces({ prototype: mocha, Suite: { prototype: suite } }) {
  const { ui } = mocha;
  mocha.ui = function (name) {
    interfaces.set(this, name);
    return ui.call(this, name);
  };
  for (const name of ['addTest', 'addSuite']) {
    const add = suite[name];
    suite[name] = function (child) {
      if (!standIns.has(child)) declaredIn.set(child, declaringFile());
      return add.call(this, child);
    };
  }
}

module.exports = (Mocha) => {
  notePlaces(Mocha);
  override(Mocha.prototype, 'loadFiles', (mocha, load, done) => {
    const { files } = mocha;
    for (const file of files) {
      const recover = beginLoading(mocha, file);
      try {
        load();
      } catch (error) {
        recover(error);
      }
    }
    mocha.files = files;
    prune(mocha.suite);
    if (done) done();
  });
  override(Mocha.prototype, 'loadFilesAsync', async (mocha, load, ...args) => {
    const { files } = mocha;
    for (const file of files) {
      const recover = beginLoading(mocha, file);
      await load(...args).catch(recover);
    }
    mocha.files = files;
    prune(mocha.suite);
  });
  override(Mocha.prototype, 'run', (mocha, run, ...args) => {
    mocha.options.bail = false;
    if (mocha.options.parallel) mocha.files = mocha.files.filter((file) => journal.isWanted(path.resolve(file)));
    const runner = run(...args);
    listen(runner);
    return runner;
  });
};
