import { count } from '../../core/text.js';

const RUNS_TESTS = /test|spec|\b(jest|mocha|ava|tape?|tox|nox|phpunit|rake|make|mvnw?|gradlew?)\b/;
const SHOWS_FILES = /(^|[;&|(\n])\s*(cat|sed|nl|grep|rg|awk|diff)\s[^|;&\n]*[\w*]\.\w+/;

/** A test that passed, or a mark of progress, as the common runners print them. */
const PASSED = [
  /^\s*(✓|✔|√|PASS\b|ok \d+\b|# Subtest: |--- PASS: |=== (RUN|PAUSE|CONT) )/,
  /^\S.* (PASSED( +\[ *\d+%\])?|\.\.\. ok)$/,
  /^(\S+ )?[.·!,s]{10,}( *\[ *\d+%\]| +\d+ \/ \d+.*)?$/,
  /^\[INFO\] (Running |Tests run: .*Failures: 0, Errors: 0.* in |--- |\s*$)/,
  /^\s*(Start +\d+: |\d+\/\d+ Test +#\d+: .* Passed )/,
];
const FOREIGN_FRAME = /^\s+at .*(node_modules[\\/]|\bnode:|java\.base\/|org\.junit\.|org\.apache\.maven\.)/;
/** TAP says in a block of YAML how long a test took. */
const PASSED_WITH_DETAILS = /^( *)(ok \d+.*)\n\1 {2}---\n(?:\1 {2}.*\n)*?\1 {2}\.\.\.$/gm;

/** What a run of tests printed, without the tests that passed and the frames of other people's code. */
export function onlyFailures(command: string, output: string): string {
  if (!RUNS_TESTS.test(command) || SHOWS_FILES.test(command)) return output;
  const lines = output.replace(PASSED_WITH_DETAILS, '$1$2').split('\n');
  const kept = lines.filter((line) => !FOREIGN_FRAME.test(line) && !PASSED.some((pattern) => pattern.test(line)));
  const dropped = lines.length - kept.length;
  if (dropped < 3) return output;
  const text = kept
    .join('\n')
    .replace(/\n\s*\n\s*\n/g, '\n\n')
    .trim();
  return `[${count(dropped, 'line')} of passing tests and library frames left out]\n${text}`;
}
