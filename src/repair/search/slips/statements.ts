import { ancestorsOf, field, nodesIn, ofType, partsOf, type SyntaxNode } from '../../../syntax/node.js';
import { type Family, OPERATORS, swap } from '../../../syntax/operators.js';
import {
  calledName,
  calleeOf,
  functionAround,
  isBlock,
  isCall,
  isDocstring,
  isFunction,
  isIf,
  ownerOf,
  resultsOf,
} from '../../../syntax/shapes.js';
import { fit, type Variable } from './names.js';
import { emptinessOf } from './omissions.js';
import { breakBefore, isAssigned, isBinding, isLoop, isUpdate } from './places.js';
import { become, type Context, type Guess, type Undo } from './slip.js';

const isJump = ofType(
  'return_statement',
  'break_statement',
  'continue_statement',
  'raise_statement',
  'throw_statement',
);
const isCase = ofType('switch_case', 'case_statement');
const isStatement = (node: SyntaxNode) =>
  node.isNamed && node.type !== 'comment' && node.field !== 'value' && (isBlock(node.parent) || isCase(node.parent));
const ADDS = /^(append|appendleft|add|push|push_back|insert)$/;

/** With a semicolon, where the code around has them. */
function ended(statement: string, near: SyntaxNode, family: Family): string {
  return family === 'c' || (family === 'javascript' && near.parent?.text.includes(';')) ? `${statement};` : statement;
}

export const needlessStatement: Undo = (node, { family, text }) => {
  const lineBreak = breakBefore(node, text);
  const hasCompany = isStatement(node) && lineBreak && partsOf(node.parent).length > 1;
  return OPERATORS.removedStatement(node, family).map((edit) =>
    hasCompany
      ? { start: node.start - lineBreak.length, end: node.end, to: '', weight: 0.22 }
      : { ...edit, weight: 0.1 },
  );
};

export const wrongJump: Undo = (node, { family }) => {
  const [value] = partsOf(node);
  const isInLoop = ancestorsOf(node).some(isLoop);
  const jumps = (...words: string[]) => words.map((word) => ended(word, node, family));
  if (node.type === 'break_statement') return become(node, 0.55, isInLoop ? jumps('continue') : []);
  if (node.type === 'continue_statement') return become(node, 0.55, jumps('break'));
  return become(
    node,
    value ? 0.15 : 0.5,
    node.type === 'return_statement' && isInLoop ? jumps('continue', 'break') : [],
  );
};

/** A result that was meant to be returned, or to replace what it was made from. */
export const lostResult: Undo = (node) => {
  const [value] = partsOf(node);
  if (node.type !== 'expression_statement' || !value || !functionAround(node) || isDocstring(node)) return [];
  if (isBinding(value) || isUpdate(value)) return [];
  const owner = ownerOf(calleeOf(value));
  return [
    ...become(node, 0.3, partsOf(node.parent).at(-1) === node ? [`return ${node.text}`] : []),
    ...become(node, 0.2, owner && !ADDS.test(calledName(value)) ? [`${owner.text} = ${node.text}`] : []),
  ];
};

/** Two statements in the wrong order, or one on the wrong side of a block's end. */
export const misplacedStatement: Undo = (node, { family, text }) => {
  const { parent } = node;
  if (!parent || !isStatement(node) || isDocstring(node)) return [];
  const siblings = partsOf(parent);
  const next = siblings[siblings.indexOf(node) + 1];
  const isSimple = (some?: SyntaxNode) => some !== undefined && some.line === some.endLine;
  const swaps =
    next && !isJump(next) && (isSimple(node) || isSimple(next)) ? [{ ...swap(parent, node, next), weight: 0.13 }] : [];
  const outer = parent.parent && breakBefore(parent.parent, text);
  const own = breakBefore(node, text);
  if (!own) return swaps;

  const isLast =
    !next && siblings.length > 1 && isSimple(node) && parent.end === parent.parent?.end && !isFunction(parent.parent);
  const closing = text.slice(node.end, parent.end);
  const movedOut =
    isLast && outer
      ? [{ start: node.start - own.length, end: parent.end, to: closing + outer + node.text, weight: 0.25 }]
      : [];
  return [...swaps, ...movedOut, ...(next && isSimple(next) ? movedInto(node, next, own, { family, text }) : [])];
};

function movedInto(
  node: SyntaxNode,
  next: SyntaxNode,
  lineBreak: string,
  { family, text }: Omit<Context, 'names'>,
): Guess[] {
  const body = isLoop(node) || isIf(node) ? (field(node, 'body') ?? field(node, 'consequence')) : undefined;
  if (!body || body.end !== node.end) return [];
  const last = isBlock(body) ? partsOf(body).at(-1) : body;
  const inner = last && breakBefore(last, text);
  if (!last || !inner) return [];
  if (isBlock(body)) {
    const closing = family === 'python' ? '' : text.slice(last.end, body.end);
    return [{ start: last.end, end: next.end, to: inner + next.text + closing, weight: 0.13 }];
  }
  // The indentation shows the braces that were meant.
  const start = body.start - inner.length;
  const to = ` {${text.slice(start, next.end)}${lineBreak}}`;
  return breakBefore(next, text) === inner ? [{ start, end: next.end, to, weight: 1 }] : [];
}

/** An update that was forgotten: of a collection, a counter or another variable. */
export const missingStatement: Undo = (node, context) => {
  const { family, text, names } = context;
  const lineBreak = breakBefore(node, text);
  const scope = ancestorsOf(node).findLast(isFunction);
  if (!isStatement(node) || !lineBreak || !scope || isDocstring(node)) return [];
  const isLast = partsOf(node.parent).at(-1) === node && !isJump(node);
  const guessesAt = (offset: number, place: (statement: string) => string) =>
    updatesOf(offset === node.end ? names.variablesAfter(node) : names.variablesAt(node), scope, family).map(
      ({ statement, weight }) => ({
        start: offset,
        end: offset,
        to: place(ended(statement, node, family)),
        weight,
      }),
    );
  const fallsThrough = isLast && isCase(node.parent);
  return [
    ...guessesAt(node.start, (statement) => statement + lineBreak),
    ...(isLast && !isFunction(node.parent?.parent) ? guessesAt(node.end, (statement) => lineBreak + statement) : []),
    ...(fallsThrough
      ? [{ start: node.end, end: node.end, to: lineBreak + ended('break', node, family), weight: 0.8 }]
      : []),
  ];
};

function updatesOf(variables: readonly Variable[], scope: SyntaxNode, family: Family) {
  const nodes = nodesIn(scope);
  return variables.flatMap(({ name, sort }) => {
    const values = nodes.filter((node) => isAssigned(node) && partsOf(node.parent)[0]?.text === name);
    const [first] = values;
    if (!first) return [];
    const used = nodes.filter((node) => isCall(node) && ownerOf(calleeOf(node))?.text === name).map(calledName);
    const adder = used.find((method) => ADDS.test(method)) ?? adderOf(first, family);
    const others = variables.filter((other) => other.name !== name);
    const weight = 0.05;
    if (adder) return others.map((other) => ({ statement: `${name}.${adder}(${other.name})`, weight }));
    return [
      ...others.map((other) => ({ statement: `${name} = ${other.name}`, weight: weight * fit(sort, other.sort) })),
      ...(sort === 'number' ? ['+= 1', '-= 1', '= 0'] : []).map((step) => ({ statement: `${name} ${step}`, weight })),
    ];
  });
}

function adderOf({ text }: SyntaxNode, family: Family): string | undefined {
  if (/^(set|new Set)\b/.test(text)) return 'add';
  if (!/^(\[|list\(|deque\()/.test(text)) return undefined;
  return family === 'python' ? 'append' : 'push';
}

const PLAIN_RESULTS = { python: ['0', 'None', '[]'], javascript: ['0', 'null', '[]'], c: ['0'] };

/** An early return for an argument that is empty or zero. */
export const missingEarlyReturn: Undo = (node, { family, text, names }) => {
  const scope = node.parent?.parent;
  const lineBreak = breakBefore(node, text);
  const isFirst = isStatement(node) && partsOf(node.parent).find((some) => !isDocstring(some)) === node;
  if (!scope || !isFunction(scope) || !lineBreak || !isFirst) return [];
  const constants = resultsOf(scope).filter((result) => !nodesIn(result).some(ofType('identifier')));
  const indent = lineBreak.includes('\t') ? '\t' : '    ';
  return names.variablesAt(node).flatMap((variable) => {
    const [isEmpty] = emptinessOf(variable, family);
    const results = new Set([...constants.map((constant) => constant.text), ...PLAIN_RESULTS[family], variable.name]);
    return [...results].map((result) => {
      const guard = family === 'python' ? `if ${isEmpty}:${lineBreak}${indent}` : `if (${isEmpty}) `;
      const to = guard + ended(`return ${result}`, node, family) + lineBreak;
      return { start: node.start, end: node.start, to, weight: 0.07 };
    });
  });
};
