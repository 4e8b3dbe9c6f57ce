import { type Failure, type Finding, failedFile, type ReadingContext, type Runner, unfinished } from './runner.js';

type Message = { kind: string } & Partial<Record<string, string>>;

const PHP = { probes: ['wrap/php.sh', 'php/probe.php'], programs: ['php'] };
const ESCAPES: Record<string, string> = { n: '\n', r: '\r' };
/** PHPUnit 9 logs its complaints about a test that passed as if the test had failed. */
const RISKY =
  /^(This test (did not perform any assertions|printed output|does not have a @covers|executed code|is annotated)|Test code or tested code)/;
const FOREIGN_FRAME = /^\s*(#\d+ )?(\/|vendor\/|phpvfscomposer:|phar:).*[:(]\d+.*\n?/gm;

export const phpunit: Runner = {
  name: 'phpunit',
  probes: [...PHP.probes, 'wrap/composer.sh', 'wrap/phpunit.sh'],
  programs: [...PHP.programs, 'composer', 'phpunit'],
  read(reports, context) {
    const runs = reports.map((report) => readRun(messagesIn(report), context)).filter((run) => run !== null);
    return runs.length > 0 ? runs.flat() : null;
  },
};

/** Plain scripts with `assert`, each of which is one test. */
export const phpScript: Runner = {
  name: 'php-script',
  ...PHP,
  read(reports, context) {
    if (reports.length === 0) return null;
    return reports.filter(Boolean).map((report): Finding => {
      const [file = '', status, ...output] = report.split('\n');
      if (status === '0') return { file, titles: [], status: 'passed' };
      return failedFile(file, status ? describe(output.join('\n'), file, context) : unfinished());
    });
  },
};

function messagesIn(report: string): Message[] {
  return [...report.matchAll(/^##teamcity\[(\w+)([^\n]*)\]$/gm)].map(([, kind = '', rest = '']) => {
    const fields = [...rest.matchAll(/(\w+)='((?:[^|']|\|.)*)'/gs)].map(([, key, value = '']) => [
      key,
      value.replace(/\|(.)/g, (_, character) => ESCAPES[character] ?? character),
    ]);
    return { ...Object.fromEntries(fields), kind };
  });
}

function readRun(messages: readonly Message[], context: ReadingContext): Finding[] | null {
  const [first] = messages;
  if (first?.kind === 'nothingRan') return explainEmptyRun(first.lastFile, context);
  const findings: Finding[] = [];
  const suites: (Place | undefined)[] = [];
  let running: Finding | undefined;
  for (const message of messages) {
    const { kind, name = '' } = message;
    const suite = suites.find(Boolean);
    if (kind === 'testSuiteStarted') suites.push(placeOf(message));
    if (kind === 'testSuiteFinished') suites.pop();
    if (kind === 'testStarted') {
      // An inherited test is hinted at in its parent's file, so the class that is being run says where it belongs.
      const { file = '', className } = suite ?? placeOf(message) ?? {};
      running = { file, titles: className ? [className, name] : [name], status: 'passed' };
    }
    if (kind === 'testIgnored' && running?.status === 'passed') running.status = 'skipped';
    if (kind === 'testFailed' && !RISKY.test(message.message ?? '')) {
      const file = running?.file ?? suite?.file ?? '';
      const failure = describe(textOf(message), file, context);
      if (running) Object.assign(running, { status: 'failed', failure });
      else findings.push(failedFile(file, failure));
    }
    if (kind === 'testFinished' && running) {
      findings.push(running);
      running = undefined;
    }
  }
  if (running) findings.push(failedFile(running.file, running.failure ?? unfinished(running.titles.join(' > '))));
  return first ? findings : null;
}

interface Place {
  file: string;
  className?: string;
}

function placeOf({ locationHint = '' }: Message): Place | undefined {
  const [, file, className] = /^php_qn:\/\/(.+?)::\\(?:\w+\\)*(\w+)/.exec(locationHint) ?? [];
  return file && !/\/PHPUnit\/|\/vendor\//.test(file) ? { file, className } : undefined;
}

function textOf({ message, details, expected, actual }: Message): string {
  const comparison = expected === undefined ? [] : [`Expected: ${expected}`, `Actual: ${actual}`];
  return [message, ...comparison, details].join('\n');
}

/** Either there were no tests, or a file did not load, or PHPUnit could not start. */
function explainEmptyRun(lastFile: string | undefined, context: ReadingContext): Finding[] | null {
  if (/^No tests (executed|found)/m.test(context.clean(context.output))) return [];
  return lastFile ? [failedFile(lastFile, describe(context.output, lastFile, context))] : null;
}

function describe(error: string, file: string, { clean }: ReadingContext): Failure {
  const message = clean(error).replace(FOREIGN_FRAME, '');
  const place =
    /(?:syntax error|Unclosed '|Unmatched '|Undefined variable)[^\n]*?(?: in |\n\s*(?:Location: )?)(\S+\.php)\b/.exec(
      message,
    )?.[1];
  return { message, isOwnMistake: place === clean(file) };
}
