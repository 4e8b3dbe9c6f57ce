import { field, nodesIn, ofType, partsOf, type SyntaxNode } from '../../syntax/node.js';
import { parse } from '../../syntax/parse.js';
import { calledName, isFunction, isString } from './code.js';
import type { Definition, Repository } from './repository.js';

/** What a function's definition shows of how to call it and of what comes back. */
interface Traits {
  isAsync: boolean;
  isGenerator: boolean;
  givesText: boolean;
  leastArguments: number;
}

const isYield = ofType('yield', 'yield_expression');
const TEXT_MAKER =
  /^(str|String|join|format|toFixed|toString|padStart|padEnd|strip|trim|lower|upper|to(Lower|Upper)Case)$/;

export async function traitsOf(definition: Definition | undefined, repository: Repository): Promise<Traits> {
  const file = definition && (await parse(definition.path, Buffer.from(await repository.text(definition.path))));
  const isCallable = definition?.kind === 'function' || definition?.kind === 'method';
  const node = nodesIn(isCallable ? file?.root : undefined).find(
    (some) => some.line === definition?.line && isFunction(some),
  );
  const body = field(node, 'body');
  const inside = nodesIn(body, isFunction);
  const returned = inside.filter(({ type }) => type === 'return_statement').flatMap(partsOf);
  const results = body && !/block$/.test(body.type) ? [body] : returned;
  const type = field(node, 'return_type')?.text.replace(/^:\s*/, '');
  // A decorator may change anything.
  const isPlain = node?.parent?.type !== 'decorated_definition';
  return {
    isAsync:
      Boolean(node?.children.some((child) => child.type === 'async')) ||
      /^Promise</.test(type ?? '') ||
      results.some(isPromise),
    isGenerator: isPlain && inside.some(isYield),
    givesText: type ? /^(str|string|Promise<string>)$/.test(type) : results.length > 0 && results.every(isText),
    leastArguments: leastArgumentsOf(node, repository),
  };
}

/** JavaScript lets any be left out, so only none at all is too few. */
function leastArgumentsOf(node: SyntaxNode | undefined, { dialect }: Repository): number {
  const parameters = [...partsOf(field(node, 'parameters')), ...[field(node, 'parameter') ?? []].flat()];
  const { length } = parameters.filter(({ text }) => !/=|^[*/.]|^\w+\?|^(self|cls|this)\b/.test(text));
  return dialect === 'python' ? length : Math.min(length, 1);
}

const isPromise = ({ text }: SyntaxNode) => /^(new Promise\b|Promise\.)/.test(text);

function isText(node: SyntaxNode): boolean {
  const isJoined = /^[+%]$/.test(field(node, 'operator')?.text ?? '') && partsOf(node).some(isText);
  return isString(node) || isJoined || TEXT_MAKER.test(calledName(node));
}
