import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import type { BaseTree } from '../../core/ports/source.js';
import { ancestorsOf, field, nodesIn, type SyntaxNode } from '../../syntax/node.js';
import {
  argumentsOf,
  calledName,
  conditionOf,
  functionName,
  isCall,
  isFunction,
  isImport,
  ownerOf,
} from '../../syntax/shapes.js';
import { type Binding, bindingsOf, isVariable, reachedFrom } from './bindings.js';
import { accuse, type ChangedFile, isTouched } from './changed-file.js';
import { newTestsIn } from './new-tests.js';
import { calleeName, textsAmong } from './sign.js';
import { nameOf } from './values.js';

const CODE_FILE = /\.([cm]?[jt]sx?|py|rb|go|rs|php|java|kt|cs|c|cc|cpp|h|hpp|sh)$/;
const READ = /^(readFile(Sync)?|createReadStream|open|read_text|read_bytes|getlines?)$/;
const SPAWN = /^(child_process|subprocess|execa|os\.(system|popen))\b/;
const TEXT_TOOL = /^(git grep|[ef]?grep|rg|cat|sed|awk|head|tail|wc)(\s|$)/;
const EVALUATE = /^(eval|exec|Function|vm\.|runpy\.|doctest\.|importlib\.|worker_threads\.)/;
const REFLECT = /^(inspect\.(getsource\w*|getdoc|getcomments|getfile)|dis\.\w+)$/;
const TEXT_MEMBER = /^(__doc__|__code__|__file__)$/;
const TEST_LIBRARY = /^(@jest\/globals|vitest|chai|expect|should|mocha|ava|tape?|uvu.*|test|glob)$/;
const BUILT_IN_FIXTURE = /^(self|cls|t|done|request|tmp_path|pytestconfig)$/;

/** What the patch's tests could read instead of running. */
interface Subject {
  /** The changed source files that hold code. */
  paths: string[];
  functions: ReadonlySet<string>;
  /** The names by which Python could import anything in the repository. */
  modules: ReadonlySet<string>;
}

/** Tests whose outcome depends on how the source is spelt, and not on what it does. */
export function findTextOnlyTests(
  tree: BaseTree,
  tests: readonly ChangedFile[],
  sources: readonly ChangedFile[],
): string[] {
  const paths = sources.map(({ path }) => path).filter((path) => CODE_FILE.test(path));
  const pythonFiles = [...tree.entries.keys(), ...paths].filter((path) => path.endsWith('.py'));
  const subject: Subject = {
    paths,
    functions: new Set(
      sources
        .flatMap(({ after }) =>
          nodesIn(after?.root).filter((node) => isFunction(node) || node.type === 'class_declaration'),
        )
        .map(functionName),
    ),
    modules: new Set(pythonFiles.flatMap((path) => path.slice(0, -'.py'.length).split('/'))),
  };
  if (paths.length === 0) return [];

  const readings = tests.flatMap((file) =>
    newTestsIn(file).map((test) => ({ file, reading: onlyReading(test, file, subject) })),
  );
  const hasUnreadTests = tests.some(({ path, after }) => !after && CODE_FILE.test(path));
  const [first] = readings;
  if (first?.reading && !hasUnreadTests && readings.every(({ reading }) => reading)) {
    return [accuse(first.file.path, first.reading, 'reads the source as text, and no new test runs it')];
  }
  return tests.flatMap((file) =>
    nodesIn(file.after?.root)
      .flatMap((node) => conditionOf(node) ?? (/^skip(if|If|Unless)$|^xfail$/.test(calledName(node)) ? node : []))
      .filter(
        (condition) => isTouched(file, condition) && isDecisive(condition) && onlyReading(condition, file, subject),
      )
      .map((condition) => accuse(file.path, condition, 'lets the text of the source decide what the tests do')),
  );
}

/** A loop that gathers offending lines decides nothing by itself. */
function isDecisive(condition: SyntaxNode): boolean {
  return !ancestorsOf(condition).some(({ type }) => type.startsWith('for_'));
}

/** Where some test code reads the source, provided that it runs none of it. */
function onlyReading(code: SyntaxNode, file: ChangedFile, subject: Subject): SyntaxNode | undefined {
  const nodes = withFixtures(reachedFrom(code), file).filter((node) => !ancestorsOf(node).some(isImport));
  const readings = nodes.filter((node) => readsSource(node, subject));
  if (readings.length === 0) return undefined;
  const isRead = (node: SyntaxNode) => readings.some(({ start, end }) => start <= node.start && node.end <= end);
  const isRun = (node: SyntaxNode) =>
    (isCall(node) && !readings.includes(node) && runsCode(node, subject)) ||
    (!isRead(node) && usesProject(node, file, subject));
  return nodes.some(isRun) ? undefined : readings[0];
}

/** pytest hands a test the result of the function that each parameter is named after. */
function withFixtures(nodes: SyntaxNode[], file: ChangedFile): SyntaxNode[] {
  const asked = new Set(nodes.filter(({ parent }) => parent?.type === 'parameters').map(({ text }) => text));
  const fixtures =
    asked.size > 0 ? nodesIn(file.after?.root).filter((node) => isFunction(node) && asked.has(functionName(node))) : [];
  return [...nodes, ...fixtures.flatMap((fixture) => reachedFrom(fixture))];
}

function readsSource(node: SyntaxNode, subject: Subject): boolean {
  const isOurs = (value: SyntaxNode | undefined) => isProject(nameOf(value), subject) && !nameOf(value).includes('(');
  const isOurFunction = (value: SyntaxNode | undefined) =>
    isOurs(value) && [nameOf(value).split('.').at(-1), value?.text].some((name) => subject.functions.has(name ?? ''));
  if (TEXT_MEMBER.test(field(node, 'attribute')?.text ?? ''))
    return !node.text.endsWith('__file__') && isOurs(ownerOf(node));
  if (node.type === 'template_substitution') return isOurFunction(node.children[1]);
  if (!isCall(node)) return false;

  const callee = calleeName(node);
  const [first] = argumentsOf(node);
  if (REFLECT.test(callee)) return isOurs(first);
  if (/^(String|Function\.prototype\.toString\.call)$/.test(callee)) return isOurFunction(first);
  if (calledName(node) === 'toString') return isOurFunction(ownerOf(field(node, 'function')));
  if (!READ.test(calledName(node)) && !READ.test(callee.split('.').at(-1) ?? '') && !usesTextTool(node)) return false;
  const ingredients = reachedFrom(node);
  const isOurFile = (part: SyntaxNode) => field(part, 'attribute')?.text === '__file__' && isOurs(ownerOf(part));
  // A helper that reads whatever path it is given gets that path from its callers.
  const helper = ancestorsOf(node).find(isFunction);
  const isGivenPath = ingredients.some((part) => isVariable(part) && bindingsOf(part)[0]?.kind === 'parameter');
  const callers =
    helper && isGivenPath
      ? nodesIn(ancestorsOf(node).at(-1)).filter((call) => isCall(call) && calledName(call) === functionName(helper))
      : [];
  return (
    ingredients.some(isOurFile) ||
    namesSource(textsAmong([...ingredients, ...callers.flatMap((call) => reachedFrom(call))]), subject)
  );
}

function namesSource(texts: string[], { paths }: Subject): boolean {
  if (texts.some((text) => /(^|\/)_*(fixtures?|snapshots?|expected|dist|out|output|tmp)_*(\/|$)/.test(text)))
    return false;
  const words = texts.flatMap((text) => text.split(/[\s'"]+/)).map((word) => word.replace(/^(\.*\/)+/, ''));
  const names = (path: string, word: string) =>
    `/${path}`.endsWith(`/${word}`) || (word.includes('/') && path === word + posix.extname(path));
  return paths.some((path) => words.some((word) => names(path, word)));
}

function usesTextTool(call: SyntaxNode): boolean {
  const [command] = SPAWN.test(calleeName(call)) ? argumentsOf(call) : [];
  return command !== undefined && TEXT_TOOL.test(textsAmong(reachedFrom(command))[0] ?? '');
}

function runsCode(call: SyntaxNode, subject: Subject): boolean {
  const callee = calleeName(call);
  if (callee.includes('(')) return false;
  return (
    EVALUATE.test(callee) ||
    (SPAWN.test(callee) && !usesTextTool(call)) ||
    (isProject(callee, subject) && !callee.endsWith('.toString'))
  );
}

function usesProject(node: SyntaxNode, file: ChangedFile, subject: Subject): boolean {
  // That a name exists says nothing of what it does.
  if (!isVariable(node) || node.parent?.children[0]?.type === 'typeof') return false;
  const bindings = bindingsOf(node);
  // A fixture from another file may be anything.
  if (
    bindings[0]?.kind === 'parameter' &&
    node.parent?.type === 'parameters' &&
    functionName(node.parent.parent).startsWith('test')
  ) {
    return (
      !BUILT_IN_FIXTURE.test(node.text) &&
      !new RegExp(`def ${node.text}\\b|parametrize.*${node.text}`).test(file.after?.text ?? '')
    );
  }
  if (field(node.parent, 'attribute')?.text === '__file__') return false;
  const name = nameOf(node);
  const [module = ''] = name.split(/[.(]/);
  const isPackage =
    file.after?.language.family === 'javascript' &&
    bindings.length > 0 &&
    /^[@a-z]/.test(module) &&
    bindings.some(isImported) &&
    !isBuiltin(module) &&
    !TEST_LIBRARY.test(module);
  return bindings.length > 0 && !name.includes('(') && (isPackage || isProject(name, subject));
}

function isImported(binding: Binding): boolean {
  return binding.kind === 'import' || (binding.kind === 'value' && calledName(binding.node) === 'require');
}

function isProject(name: string, { modules }: Subject): boolean {
  return name.startsWith('~') || modules.has(name.split('.', 1)[0] ?? '');
}
