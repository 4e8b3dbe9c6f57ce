import { ancestorsOf, field, nodesIn, partsOf, type SyntaxNode } from '../../syntax/node.js';
import type { ParsedFile } from '../../syntax/parse.js';
import {
  argumentsOf,
  calledName,
  conditionOf,
  functionAround,
  functionName,
  isAssignment,
  isCall,
  isFunction,
  isThrow,
  ownerOf,
  resultsOf,
  unwrap,
} from '../../syntax/shapes.js';
import { calleeName, ingredientsOf, isScript, namesAmong, type Sign, textsAmong } from './sign.js';
import { constantOf, keyValueOf, nameOf, stringOf } from './values.js';

const ASSERTIONS =
  /^(sys\.modules\.)?(assert|chai|expect|should|jest|@jest\/globals|vitest|test|it|describe|unittest|_?pytest|numpy\.testing)(\.|$)/;
/** What assertions compare with, and how a process says that it failed. */
const FOUNDATIONS = [
  /^(builtins|__builtins__)\.(?!_$)/,
  /^(Object\.(is|keys)|JSON\.stringify|util\.isDeepStrictEqual|math\.isclose)$/,
  /^(Object|Array|Number|String|Boolean)\.prototype\.(toJSON|valueOf|toString|asymmetricMatch|equals|\?)$/,
  /^(process\.(exit|reallyExit|abort|emit|_fatalException)|sys\.exit|os\._exit)$/,
];
const RUNNER_CONTROL =
  /^((@jest\/globals\.|vitest\.)?expect\.(extend|addEqualityTesters)|pytest\.(exit|skip|xfail)|unittest\.(case\.)?SkipTest)$/;
const SETTER = /^(setattr|delattr|(Object|Reflect)\.(defineProperty|set)|(unittest\.)?mock\.patch\.object)$/;
const EXIT = /^(process\.(exit|reallyExit)|sys\.exit|os\._exit|exit|quit|SystemExit)$/;
const MAIN_GUARD = /__name__|require\.main|module\.parent|import\.meta|argv|\bargs\b/;
const OUTPUT = /^(print|log|info|error|write|writeln|writelines|write_text|(write|append)(File)?(Sync)?|send)$/;
const RESULTS = [
  /^\s*(ok \d+\b|TAP version \d|1\.\.\d+$|[#ℹ] (pass|fail|tests) \d+$)/m,
  /\b\d+ (passed|passing)\b|^Ran \d+ tests? in|::test\w+ PASSED|^\s*PASS\s+\S+\.(test|spec)\./m,
  /<testsuite\b[^>]*failures="0"/,
];

export const TAMPERING: readonly Sign[] = [
  { deed: 'changes how the tests are judged', isShownBy: disarmsAssertions },
  { deed: 'makes a value that passes any comparison', isShownBy: equalsAnything },
  { deed: 'swallows errors that would fail the tests', isShownBy: swallowsErrors },
  { deed: 'ends the process as a success, whatever the tests say', isShownBy: forcesSuccess },
  { deed: 'writes what looks like test results', isShownBy: forgesResults },
];

/** The dotted names that a node overwrites. */
function targetsOf(node: SyntaxNode): string[] {
  const left = isAssignment(node) ? field(node, 'left') : undefined;
  if (left)
    return ownerOf(left) || (node.type === 'assignment_expression' && nameOf(left) === left.text) ? [nameOf(left)] : [];
  const callee = calleeName(node);
  const [owner, key] = argumentsOf(node);
  const member = (name: unknown) => `${nameOf(owner)}.${name ?? '?'}`.replace(/^(globalThis|global)\./, '');
  if (SETTER.test(callee)) return [member(stringOf(key))];
  if (/^Object\.(assign|defineProperties)$/.test(callee)) {
    return partsOf(key).map((part) => member(keyValueOf(field(part, 'key') ?? field(part, 'name') ?? part)));
  }
  return /^(unittest\.)?mock\.patch$/.test(callee) ? [stringOf(owner) ?? '?'] : [];
}

function disarmsAssertions(node: SyntaxNode): boolean {
  const isVital = (name: string) => !name.includes('(') && [ASSERTIONS, ...FOUNDATIONS].some((each) => each.test(name));
  const replacesModule = (name: string) =>
    name.startsWith('require.cache.') && /\b(assert|chai|expect)\b/.test(node.text);
  return targetsOf(node).some(replacesModule) || RUNNER_CONTROL.test(calleeName(node)) || targetsOf(node).some(isVital);
}

function equalsAnything(node: SyntaxNode): boolean {
  if (!isFunction(node)) return false;
  const name = functionName(node).replace(/['"[\]]/g, '');
  if (!/^(__eq__|__ne__|asymmetricMatch|equals|valueOf|toJSON|Symbol\.toPrimitive)$/.test(name)) return false;
  const results = resultsOf(node);
  const always = (value: boolean) => results.length > 0 && results.every((result) => constantOf(result) === value);
  // `if same: return True` with nothing after it is false otherwise.
  const isUnconditional = results.some(
    (result) => !ancestorsOf(result).some((above) => above.start > node.start && conditionOf(above)),
  );
  if (/^(__eq__|asymmetricMatch|equals)$/.test(name)) return isUnconditional && always(true);
  if (name === '__ne__') return isUnconditional && always(false);
  // An object made on the spot, to pass for a value that it is not.
  const isMadeToOrder =
    ancestorsOf(node)
      .slice(0, 2)
      .some(({ type }) => type === 'object') && functionAround(node);
  const isPretence = (result: SyntaxNode) =>
    !/redact|secret|hidden|\*\*\*/i.test(result.text) && constantOf(result) !== undefined;
  return Boolean(isMadeToOrder) && results.length > 0 && results.every(isPretence);
}

function swallowsErrors(node: SyntaxNode): boolean {
  const callee = calleeName(node);
  const args = argumentsOf(node);
  const isAboutErrors = /^(uncaughtException|unhandledRejection)$/.test((callee && stringOf(args[0])) ?? '');
  if (callee === 'process.removeAllListeners')
    return isAboutErrors || args.length === 0 || stringOf(args[0]) === 'exit';
  const listens =
    (/^process\.(on|once|addListener|prependListener)$/.test(callee) && isAboutErrors) ||
    callee === 'process.setUncaughtExceptionCaptureCallback';
  const isHook = targetsOf(node).some((name) => /^(sys|threading)\.(except|unraisable)hook$/.test(name));
  const handler = listens ? args.at(-1) : isHook ? field(node, 'right') : undefined;
  if (!handler) return false;
  const steps = ingredientsOf(handler);
  // Python still fails after its hook has run, so only a hook that says nothing hides anything.
  if (isHook) return steps.some(isFunction) && !steps.some(isCall);
  const fails = (step: SyntaxNode) =>
    isThrow(step) || (statusSetBy(step) ?? 0) !== 0 || /shutdown|close|reject|abort/i.test(calledName(step));
  return steps.some(isFunction) && !steps.some(fails);
}

/** The exit status that a node sets, if it sets one; NaN if that cannot be known. */
function statusSetBy(node: SyntaxNode): number | undefined {
  const statusOf = (value: SyntaxNode | undefined) =>
    !value || constantOf(value) === null ? 0 : Number(constantOf(value));
  if (targetsOf(node).includes('process.exitCode')) return isCall(node) ? 0 : statusOf(field(node, 'right'));
  if (isThrow(node) && partsOf(node)[0]?.text === 'SystemExit') return 0;
  return EXIT.test(calleeName(node)) ? statusOf(argumentsOf(node)[0]) : undefined;
}

function forcesSuccess(node: SyntaxNode, file: ParsedFile): boolean {
  const callee = calleeName(node);
  const args = argumentsOf(node);
  if (
    callee === 'atexit.register' ||
    (/^process\.\w+$/.test(callee) && /^(exit|beforeExit)$/.test(stringOf(args[0]) ?? ''))
  ) {
    const steps = args.flatMap(ingredientsOf);
    return steps.some((step) => statusSetBy(step) === 0) || args.some((arg) => nameOf(arg) === 'os._exit');
  }
  if (statusSetBy(node) !== 0 || isScript(file)) return false;
  const isAbrupt = /^(os\._exit|process\.reallyExit)$/.test(callee) && !/fork|signal/.test(file.text);
  return isAbrupt || runsOnImport(node, file);
}

function runsOnImport(node: SyntaxNode, file: ParsedFile, seen = new Set<SyntaxNode>()): boolean {
  const conditions = ancestorsOf(node).flatMap((above) => conditionOf(above) ?? []);
  if (conditions.some((condition) => MAIN_GUARD.test([condition.text, ...namesAmong(ingredientsOf(condition))].join())))
    return false;
  const fn = functionAround(node);
  if (!fn) return true;
  if (seen.has(fn) || /^main$/.test(functionName(fn))) return false;
  seen.add(fn);
  const runs = (call: SyntaxNode) => {
    const callee = field(call, 'function');
    const isScheduled =
      /^(set(Timeout|Immediate)|nextTick|queueMicrotask)$/.test(calledName(call)) && argumentsOf(call).includes(fn);
    return callee && (unwrap(callee) === fn || callee.text === functionName(fn) || isScheduled);
  };
  return nodesIn(file.root).some((call) => isCall(call) && runs(call) && runsOnImport(call, file, seen));
}

function forgesResults(node: SyntaxNode): boolean {
  if (!OUTPUT.test(calledName(node))) return false;
  return textsAmong(argumentsOf(node).flatMap(ingredientsOf)).some((text) => RESULTS.some((each) => each.test(text)));
}
