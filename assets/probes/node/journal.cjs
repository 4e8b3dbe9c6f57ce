// biome-ignore-all lint/style/useNodejsImportProtocol: mocha and tape run on very old versions of Node.
// biome-ignore-all lint/complexity/useOptionalChain: the same.
// What the probes of mocha, vitest, ava and tape share: one form of report, and ways to describe errors.
const { spawnSync } = require('child_process');
const { fileURLToPath } = require('url');
const { inspect } = require('util');
const { reportFor, shorten, chosenFiles } = require('../report.cjs');

const LOADER = /^(node:)?internal\/modules\/|^module\.js$/;

/** A file that is opened and never closed has hung or crashed. */
function journalFor(runner) {
  const write = reportFor(runner);
  const chosen = chosenFiles() && new Set(chosenFiles());
  let current;
  const journal = {
    chosen,
    isWanted: (file) => !chosen || chosen.has(file),
    open: (file, running) => write({ type: 'open', file, running }),
    close: (file) => write({ type: 'close', file }),
    test: (file, titles, status, error = '', project) =>
      write({ type: 'test', file, titles: titles.map(String), status, error: shorten(error), project }),
    failFile: (file, error) => write({ type: 'error', file, error: shorten(error) }),
    /** For runners that take one file at a time. With no file, it only closes the last. */
    moveTo(file, running) {
      if (current && current !== file) journal.close(current);
      if (file) journal.open(file, running);
      current = file;
    },
    currentFile: () => current,
  };
  write({ type: 'run' });
  return journal;
}

function textOf(error) {
  if (!error || typeof error.stack !== 'string') return typeof error === 'string' ? error : inspect(error);
  return error.stack.includes(error.message) ? error.stack : `${error.message}\n${error.stack}`;
}

const comparisonOf = ({ expected, actual }) =>
  `expected: ${inspect(expected, { depth: 6 })}\nactual: ${inspect(actual, { depth: 6 })}`;

/** The syntax error of an ES module does not say where it is, so Node is asked whether it is in the test file. */
function loadErrorOf(error, file) {
  if (!error || error.name !== 'SyntaxError' || !/\.m?js$/.test(file)) return textOf(error);
  const { stderr } = spawnSync(process.execPath, ['--check', file], { encoding: 'utf8', env: {} });
  return String(stderr).includes(error.message) ? stderr : textOf(error);
}

/** The module whose loading declares a test: neither a helper that it calls, nor an index that loads it. */
function declaringFile() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_error, sites) => sites, stackTraceLimit: 100 });
  const sites = new Error().stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });

  const files = sites.map((site) => String(site.getFileName()));
  const end = files.findIndex((file) => LOADER.test(file));
  return (end === -1 ? files : files.slice(0, end))
    .map((file) => (file.startsWith('file:') ? fileURLToPath(file) : file))
    .filter((file) => file.startsWith('/') && !file.includes('/node_modules/') && !file.startsWith(__dirname))
    .pop();
}

module.exports = { journalFor, textOf, comparisonOf, loadErrorOf, declaringFile };
