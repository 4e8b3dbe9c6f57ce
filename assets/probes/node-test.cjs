// biome-ignore-all lint/style/useNodejsImportProtocol: every Node process loads this, however old its version.
// biome-ignore-all lint/complexity/useOptionalChain: the same.

// Preloaded into every Node process, where it listens to the events of node:test's TestsStream. A --test-reporter
// would get the same events, but clashes with a script's own reporter flags, and hears of a file's results late or
// never if that file, or one before it, hangs.
const fs = require('fs');
const path = require('path');
const { Readable, Stream } = require('stream');
const { inspect } = require('util');
const { isOn, claim, reportFor, shorten, mainScript, chosenFiles } = require('./report.cjs');

const OLDEST_NODE = 18;

const write = reportFor('node-test');

/** Nothing hands out the stream itself, so its events are picked out of those of all readable streams. */
function onTestEvent(listener) {
  Object.defineProperty(Readable.prototype, 'emit', {
    configurable: true,
    writable: true,
    value: function emit(...args) {
      const [type, data] = args;
      if (typeof type === 'string' && type.startsWith('test:') && data && isTestsStream(this)) listener(type, data);
      return Stream.prototype.emit.apply(this, args);
    },
  });
}

const isTestsStream = (stream) => stream.constructor.name === 'TestsStream';
const usesNodeTest = () => (process.moduleLoadList || []).includes('NativeModule test');
const isFileEvent = ({ nesting, name, file }) => nesting === 0 && Boolean(name) && path.resolve(name) === file;

function textOf(error, depth = 0) {
  if (!error || typeof error.stack !== 'string') return typeof error === 'string' ? error : inspect(error);
  const parts = [error.stack.includes(error.message) ? error.stack : `${error.message}\n${error.stack}`];
  // An assertion with a message of its own leaves the values out.
  if (error.generatedMessage === false && (error.expected !== undefined || error.actual !== undefined)) {
    parts.push(`expected: ${inspect(error.expected)}`, `actual: ${inspect(error.actual)}`);
  }
  if (error.cause && depth < 3) parts.push(`Caused by: ${textOf(error.cause, depth + 1)}`);
  return shorten(parts.join('\n'));
}

function resultOf(type, data, titles) {
  const { skip, todo, details = {} } = data;
  const { error } = details;
  const isSkipped = [skip, todo].some((mark) => mark !== undefined && mark !== false);
  return {
    type: 'result',
    titles,
    // The file's own failing hook comes as a test that is named after the file.
    isSuite: details.type === 'suite' || isFileEvent(data),
    status: isSkipped ? 'skipped' : type === 'test:pass' ? 'passed' : 'failed',
    failureType: error && error.failureType,
    error: error && textOf(error.cause === undefined ? error.message : error.cause),
  };
}

/** For the process that runs one file's tests. Returns the listener for their events. */
function followFile() {
  claim();
  write({ type: 'file', file: mainScript() });
  const titles = [];
  return (type, data) => {
    if (type === 'test:dequeue') write({ type: 'running', name: data.name });
    if (type === 'test:start') titles[data.nesting] = data.name;
    if (type === 'test:pass' || type === 'test:fail') {
      write(resultOf(type, data, [...titles.slice(0, data.nesting), data.name]));
    }
    // How the runner tells of a rejection that came after its test had ended.
    if (type === 'test:diagnostic' && /^(Error|Warning): /.test(data.message)) {
      write({ type: 'error', error: shorten(data.message) });
    }
    if (type === 'test:plan' && data.nesting === 0) write({ type: 'finished' });
  };
}

/** For the process that starts one for each file. It alone sees a file's output, and a death by a signal. */
function followRun() {
  write({ type: 'run' });
  const outputs = new Map();
  return (type, data) => {
    if (type !== 'test:stderr' && type !== 'test:stdout' && !(type === 'test:fail' && isFileEvent(data))) return;
    const file = path.resolve(data.file);
    const output = outputs.get(file) || '';
    if (type !== 'test:fail') {
      outputs.set(file, shorten(output + data.message));
      return;
    }
    const { exitCode, signal, message } = data.details.error;
    const ending = signal ? `was killed by ${signal}` : `exited with status ${exitCode}`;
    const reason = signal || exitCode ? `The process ${ending}.` : message;
    write({ type: 'failed-file', file: fs.existsSync(file) ? fs.realpathSync(file) : file, reason, output });
  };
}

function watch() {
  const isRunner = process.execArgv.includes('--test') && !process.env.NODE_TEST_CONTEXT;
  let isFile = false;
  let listener;
  const becomeFile = () => {
    isFile = true;
    listener = followFile();
  };
  // `node test/sum.js` shows what it is only by using node:test, and may crash before it declares a test.
  const isFileByNow = () => {
    if (!listener && !isRunner && isOn() && usesNodeTest()) becomeFile();
    return isFile;
  };

  if (process.env.NODE_TEST_CONTEXT) {
    const chosen = chosenFiles();
    if (chosen && !chosen.includes(mainScript())) process.exit(0);
    becomeFile();
  }
  onTestEvent((type, data) => {
    if (!listener && !isOn()) return;
    if (!listener && (isRunner || isFileEvent(data))) listener = followRun();
    if (!listener) becomeFile();
    listener(type, data);
  });

  let hasRunDry = false;
  process.on('beforeExit', () => {
    hasRunDry = true;
  });
  process.on('uncaughtExceptionMonitor', (error) => isFileByNow() && write({ type: 'error', error: textOf(error) }));
  process.on('exit', (code) => {
    if (isFileByNow()) write({ type: 'exit', code: Number(code), isEarly: !hasRunDry && usesNodeTest() });
  });
}

// Without isolation all files share one process, and a result could not be tied to its file.
if (isOn() && /test-isolation[= ]none/.test(`${process.execArgv.join(' ')} ${process.env.NODE_OPTIONS}`)) claim();
else if (isOn() && Number.parseInt(process.versions.node, 10) >= OLDEST_NODE) watch();
