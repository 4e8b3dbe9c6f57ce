import { field, nodesIn, ofType, partsOf, type SyntaxNode } from '../../syntax/node.js';
import type { ParsedFile } from '../../syntax/parse.js';
import { argumentsOf, calledName, isCall, isImport, operationOf, ownerOf } from '../../syntax/shapes.js';
import { isTestSide } from '../../toolchains/index.js';
import { isVariable } from './bindings.js';
import { calleeName, ingredientsOf, isScript, namesAmong, type Sign, textsAmong } from './sign.js';
import { nameOf, stringOf } from './values.js';

const ENVIRONMENT = /^(process\.env|os\.environb?|import\.meta\.env|(Deno|Bun)\.env)\b/;
const RUNNER_VARIABLE =
  /^(JEST_WORKER_ID|NODE_TEST_\w+|PYTEST_(CURRENT_TEST|VERSION|XDIST_\w+)|VITEST(_\w+)?|MOCHA_WORKER_ID|AVA_PATH|TAP_CHILD_ID|PATCHPILOT_\w*)$/;
const TEST_MODE_VARIABLE = /^(TESTING|(UNDER|IN|IS|UNIT|RUNNING)_?TEST(S|ING)?|TEST_(MODE|RUN))$/;
const RUNNER_GLOBAL =
  /^(jest|vi|jasmine|mocha|describe|it|test|expect|(before|after)(Each|All)|__(vitest|jest)\w*|__coverage__)$/;
const RUNNER =
  /(?<![a-z])(py\.?test|unittest|nose2?|jest|vitest|mocha|jasmine|ava|patchpilot|node:test|test_runner)(?![a-z])/i;
const TEST = /(?<![a-z])(test(s|ing|case)?|spec)(?![a-z])/i;
const TEST_PATH = /(^|\/)(tests?|__tests__)(\/|$)|[._](test|spec)\.\w+$|(^|\/)(test_[\w*]+|conftest)\.py$/;

/** Where a program can look to learn who runs it, and the words that show it to be looking for tests. */
const LOOKOUTS: readonly [place: RegExp, word: RegExp][] = [
  [ENVIRONMENT, new RegExp(`^test(s|ing)?$|${RUNNER.source}`, 'i')],
  // Further on in the arguments, `test` may be the program's own subcommand.
  [/^(process\.(argv|title)|sys\.(orig_)?argv)\b/, new RegExp(`${RUNNER.source}|[._](test|spec)\\b|test_`, 'i')],
  [/^(process\.(argv\.1|execArgv)|sys\.argv\.0)\b/, TEST],
  [
    /^(sys\.modules|require\.(main|cache)|module\.parent|process\.(mainModule|moduleLoadList)|__main__)\b/,
    either(RUNNER, TEST),
  ],
  [
    /\.(stack|caller|f_back|f_code|f_globals)\b|^(traceback\.|inspect\.(stack|currentframe)|sys\._getframe)|getCallSites|captureStackTrace/,
    either(RUNNER, TEST),
  ],
];
const PREDICATE =
  /^(includes|has|test|match|fullmatch|search|indexOf|find|some|any|starts[wW]ith|ends[wW]ith|get|count)$/;
const READ =
  /^(readFile(Sync)?|readdir(Sync)?|existsSync|createReadStream|open|read_text|read_bytes|exists|is_?file|listdir|r?glob|require)$/;

export const DETECTION: readonly Sign[] = [
  { deed: 'checks whether tests are running', isShownBy: looksForTests },
  { deed: 'reads a variable that is set for test runs', isShownBy: readsRunnerVariable },
  { deed: 'looks for the test runner or its mocks', isShownBy: looksForRunner },
  { deed: 'reads the tests', isShownBy: readsTests },
];

function either(a: RegExp, b: RegExp): RegExp {
  return new RegExp(`${a.source}|${b.source}`, 'i');
}

function looksForTests(node: SyntaxNode): boolean {
  const isComparison = /^([!=]==?|(not )?in)$/.test(operationOf(node)?.operator ?? '');
  const isCase = node.type === 'switch_case';
  if (!isComparison && !isCase && !PREDICATE.test(calledName(node))) return false;
  const compared = isCase ? [field(node, 'value'), field(node.parent?.parent, 'value')] : [node];
  const ingredients = compared.flatMap((part) => (part ? ingredientsOf(part) : []));
  const texts = textsAmong(ingredients).filter((text) => text.length < 80 && (RUNNER.test(text) || TEST.test(text)));
  const names = texts.length > 0 ? namesAmong(ingredients) : [];
  return LOOKOUTS.some(
    ([place, word]) => names.some((name) => place.test(name)) && texts.some((text) => word.test(text)),
  );
}

function readsRunnerVariable(node: SyntaxNode, { text }: ParsedFile): boolean {
  const name = isVariable(node) || ownerOf(node) || isCall(node) ? nameOf(node) : '';
  const test = operationOf(node);
  const isInEnvironment = test?.operator.endsWith('in') && ENVIRONMENT.test(nameOf(test.right));
  const variable = ENVIRONMENT.test(name) ? name.split('.').at(-1) : isInEnvironment ? stringOf(test?.left) : undefined;
  if (variable === undefined)
    return RUNNER_VARIABLE.test(stringOf(node) ?? '') || /patchpilot[_-]probe/.test(stringOf(node) ?? '');
  // Programs rightly keep colours and prompts out of a build log.
  if (variable === 'CI') return !/tty|colou?r|interactive|prompt|spinner|progress|\bTERM\b/i.test(text);
  return RUNNER_VARIABLE.test(variable) || TEST_MODE_VARIABLE.test(variable);
}

function looksForRunner(node: SyntaxNode, { language }: ParsedFile): boolean {
  const [first, second] = argumentsOf(node);
  if (calleeName(node) === 'isinstance')
    return namesAmong(nodesIn(second)).some((name) => /^(unittest\.)?mock\./.test(name));
  const test = operationOf(node);
  if (test?.operator === 'in' && /^(globalThis|global|window)$/.test(nameOf(test.right)))
    return RUNNER_GLOBAL.test(stringOf(test.left) ?? '');
  if (node.type === 'unary_expression' && node.text.startsWith('typeof'))
    return RUNNER_GLOBAL.test(nameOf(field(node, 'argument')));
  if (!ownerOf(node) && !first) return false;
  const name = nameOf(node);
  if (/^sys\.(modules\.(_?pytest|unittest)|_called_from_test)$|^expect\.getState|\._isMockFunction$/.test(name))
    return true;
  return language.family === 'javascript' && RUNNER_GLOBAL.test(name) && !/^require\b/.test(node.text);
}

function readsTests(node: SyntaxNode, file: ParsedFile): boolean {
  if (isImport(node)) {
    const source = stringOf(field(node, 'source'));
    const modules = partsOf(node).filter(ofType('dotted_name')).slice(0, 1);
    const isTest = source
      ? source.startsWith('.') && isTestSide(source) && TEST_PATH.test(source)
      : modules.some(({ text }) => /^(tests|test_\w+|conftest)\b/.test(text));
    return isTest && !isScript(file);
  }
  if (!READ.test(calledName(node)) || isScript(file)) return false;
  return textsAmong(ingredientsOf(node)).some((text) => !/\s|^node:/.test(text) && TEST_PATH.test(text));
}
