import { field, nodesIn, partsOf, type SyntaxNode } from '../../syntax/node.js';
import { argumentsOf, type Code, calleeOf, isCall, isDefinition, isFunction, isMember } from './code.js';
import type { Check, Observation, Statement } from './example.js';
import { importsOf } from './imports.js';
import type { Names } from './names.js';
import { isPureModule } from './safety.js';

/** The earlier statements that the parts depend on, and the names that none of those gives. */
export function setupFor({ before, block }: Observation, parts: Code[], check: Check, names: Names) {
  // A snippet that imports more than the standard library uses the repository, so what it defines is its own.
  const isScript = (at: number) =>
    before.some((some) => some.block === at && importsOf(some.node).some(({ from }) => !isPureModule(from)));
  const statements = before.filter(
    (some) => importsOf(some.node).length === 0 && (isScript(some.block) || !isPastedSource(some, names)),
  );
  const variables = new Set(statements.flatMap(({ binds }) => binds));
  const free = new Set(parts.flatMap(({ uses }) => uses));
  const setup: Statement[] = [];
  for (const statement of statements.toReversed()) {
    const { binds, uses, isQuery, node } = statement;
    const isNear = statement.block === block;
    const changes = touchedBy(node).some((name) => free.has(name) && variables.has(name));
    const isEffect =
      binds.length === 0 && !isQuery && nodesIn(node).some((some) => isCall(some) || /assignment/.test(some.type));
    // Any line of a snippet may be the one that crashes.
    const mayCrash = check.kind === 'completes' && !isQuery && (binds.length > 0 || isEffect);
    const isNeeded = binds.some((name) => free.has(name)) || changes || (isNear && (isEffect || mayCrash));
    if (!isNeeded) continue;
    setup.unshift(statement);
    for (const name of binds) free.delete(name);
    for (const name of uses) free.add(name);
  }
  return { setup, free };
}

/** The variables that a statement may change: those that it calls a method of, hands over, or assigns into. */
function touchedBy(statement: SyntaxNode): string[] {
  const targets = nodesIn(isDefinition(statement) ? undefined : statement).flatMap((node) => {
    if (/assignment|update_expression|delete_statement/.test(node.type)) {
      const [target] = partsOf(node);
      return target && (node.type !== 'assignment' || target.type !== 'identifier') ? [target] : [];
    }
    const callee = calleeOf(node);
    return isCall(node)
      ? [
          ...(callee && isMember(callee) ? [callee] : []),
          ...argumentsOf(node).filter(({ type }) => type === 'identifier'),
        ]
      : [];
  });
  return targets.flatMap(({ text }) => /^[\w$]+/.exec(text)?.[0] ?? []);
}

/** A test of the copy of a function would never see the fix. */
function isPastedSource({ node, binds: [name] }: Statement, names: Names): boolean {
  const value = field(partsOf(node)[0], 'value');
  const defines = isDefinition(node) || node.type === 'export_statement' || (value !== undefined && isFunction(value));
  return defines && name !== undefined && names.definitionOf(name) !== undefined;
}
