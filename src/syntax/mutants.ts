import { nodesIn, ofType, partsOf, type SyntaxNode } from './node.js';
import { familyOf, OPERATORS } from './operators.js';
import { applyEdit, keepParsing, type ParsedFile, parse, type TextEdit } from './parse.js';
import { calledName, calleeOf, conditionOf, isCall, isImport, isThrow } from './shapes.js';

export interface Mutant {
  line: number;
  from: string;
  to: string;
  /** The whole file. */
  bytes: Buffer;
}

/** Each mutant is a copy of the file, so a large file gets only the most telling ones. */
const MAX_TOTAL_LENGTH = 64 * 1024 * 1024;

const LOG_CALL =
  /^(print|pprint|debug|warnings\.warn|(.*\.)?_*(console|log|logger|logging)\.(log|debug|info|warn|warning|error|exception|critical|trace))$/i;
const NEVER_UNDER_TEST = /^\(?((typing\.)?TYPE_CHECKING|__name__\s*==\s*.__main__.|require\.main\s*===?\s*module)\)?$/;
const isType = ofType(
  'type',
  'type_annotation',
  'type_arguments',
  'type_parameters',
  'literal_type',
  'type_alias_declaration',
  'type_alias_statement',
  'interface_declaration',
  'ambient_declaration',
);

/** Small edits to these lines, the most telling first. Each still parses, and leaves every other byte as it was. */
export async function mutantsOf(path: string, bytes: Buffer, lines: ReadonlySet<number>): Promise<Mutant[]> {
  const file = await parse(path, bytes);
  if (!file) return [];
  const { text, encoding } = file;
  const edits = withoutRepeats(text, editsOn(file, lines)).slice(0, MAX_TOTAL_LENGTH / text.length);
  return (await keepParsing(file, edits)).map((edit) => ({
    line: edit.line,
    from: text.slice(edit.start, edit.end),
    to: edit.to,
    bytes: Buffer.from(applyEdit(text, edit), encoding),
  }));
}

function editsOn({ root, text, language }: ParsedFile, lines: ReadonlySet<number>): (TextEdit & { line: number })[] {
  const family = familyOf(language);
  // A mutant of C costs a whole build, and one that does not compile would count as caught.
  if (!family || family === 'c') return [];
  const wanted = [...lines];
  const isElsewhere = (node: SyntaxNode) => !wanted.some((line) => node.line <= line && line <= node.endLine);
  const isSkipped = (node: SyntaxNode) => isElsewhere(node) || isNotBehaviour(node);
  const nodes = nodesIn(root, isSkipped).filter((node) => !isSkipped(node));
  const lineAt = (node: SyntaxNode, offset: number) =>
    node.line + text.slice(node.start, offset).split('\n').length - 1;
  return Object.values(OPERATORS)
    .flatMap((operator) =>
      nodes.flatMap((node) => operator(node, family).map((e) => ({ ...e, line: lineAt(node, e.start) }))),
    )
    .filter(({ line }) => lines.has(line));
}

/** No test should be asked to pin down a type, an import, a log line or the wording of an error. */
export function isNotBehaviour(node: SyntaxNode): boolean {
  const call = node.type === 'expression_statement' ? partsOf(node)[0] : node;
  if (call && LOG_CALL.test(calleeOf(call)?.text ?? '')) return true;
  const { parent } = node;
  if (node.field === 'arguments' && parent && isCall(parent)) {
    return isThrow(parent.parent) || /(Error|Exception|Warning)$|^require$/.test(calledName(parent));
  }
  const isAssertMessage = parent?.type === 'assert_statement' && partsOf(parent)[1] === node;
  return isAssertMessage || isType(node) || isImport(node) || NEVER_UNDER_TEST.test(conditionOf(node)?.text ?? '');
}

/** Two edits are the same if they differ only in how much unchanged text they cover. */
export function withoutRepeats<T extends TextEdit>(text: string, edits: T[]): T[] {
  const seen = new Set<string>();
  return edits.filter(({ start, end, to }) => {
    const from = text.slice(start, end);
    if (from === to) return false;
    let [head, tail] = [0, 0];
    while (from[head] === to[head]) head++;
    while (head + tail < Math.min(from.length, to.length) && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
    const key = `${start + head} ${end - tail} ${to.slice(head, to.length - tail)}`;
    return !seen.has(key) && seen.add(key);
  });
}
