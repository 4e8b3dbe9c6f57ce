import { nodesIn, partsOf } from '../../syntax/node.js';
import { readingsOf } from './checks.js';
import { argumentsOf, type Code, calledName, calleeOf, isAwait, isCall, isFunction, parseExpression } from './code.js';
import { type Example, isSameOutcome, type Observation } from './example.js';
import { importsOf } from './imports.js';
import type { Names, Resolved } from './names.js';
import type { Repository } from './repository.js';
import { BUILT_INS, reachesOut } from './safety.js';
import { setupFor } from './setup.js';
import { traitsOf } from './traits.js';
import { portable } from './write/layout.js';

/** Makes a test's content of an observation. Nothing if any name in it is unknown, or it is not fit for a pull request. */
export async function assemble(
  observation: Observation,
  repository: Repository,
  names: Names,
): Promise<Example | undefined> {
  const { dialect } = repository;
  const subject = await parseExpression(observation.subject, dialect);
  if (!subject) return undefined;
  const call = isAwait(subject.node) ? partsOf(subject.node)[0] : subject.node;
  const isPlainCall = calleeOf(call)?.type === 'identifier';
  const definition = isCall(call) ? names.definitionOf(calledName(call), !isPlainCall) : undefined;
  const traits = await traitsOf(definition, repository);
  // In prose, `parse()` is how people write a function's name.
  const canBeCall = isPlainCall || argumentsOf(call).length === 0;
  if (observation.display === 'told' && canBeCall && argumentsOf(call).length < traits.leastArguments) return undefined;

  for (const reading of await readingsOf(observation, dialect, traits.givesText)) {
    const parts = [subject, ...(reading.code ? [reading.code] : [])];
    const { setup, free } = setupFor(observation, parts, reading.check, names);
    const all = [...setup, ...parts];
    const resolved = all.some(reachesOut) ? undefined : await resolve(free, all, observation, repository, names);
    const home = resolved?.find(({ path }) => path);
    if (!resolved || !home?.path) continue;

    const isAwaited = traits.isAsync && !traits.isGenerator && !isAwait(subject.node);
    const isList = reading.check.kind !== 'equals' || reading.check.value.startsWith('[');
    let text = `${isAwaited ? 'await ' : ''}${portable(subject.node)}`;
    if (traits.isGenerator && isList) text = dialect === 'python' ? `list(${text})` : `[...${text}]`;
    if (reading.through) text = `${reading.through}(${text})`;
    const { check, code } = reading;
    return {
      imports: resolved.map((some) => some.import),
      setup: setup.map(({ node }) => portable(node)),
      subject: text,
      check: check.kind === 'equals' && code ? { ...check, value: portable(code.node) } : check,
      isAsync: isAwaited || all.some(({ node }) => nodesIn(node, isFunction).some(isAwait) && !isFunction(node)),
      about: { name: definition?.name ?? home.import.local, path: definition?.path ?? home.path },
      standing: standingOf(observation),
    };
  }
  return undefined;
}

function standingOf({ actual, expected }: Observation): Example['standing'] {
  if (isSameOutcome(actual, expected)) return 'guard';
  return expected || actual?.kind === 'hangs' ? 'stated' : 'guess';
}

async function resolve(
  free: Set<string>,
  code: Code[],
  { before }: Observation,
  { dialect }: Repository,
  names: Names,
) {
  const stated = before.flatMap(({ node }) => importsOf(node));
  const wildcards = stated.filter(({ local }) => local === '*');
  const nodes = code.flatMap(({ node }) => nodesIn(node));
  // In `f(items)`, `items` stands for any value, whatever the repository has of that name.
  const isMeant = (name: string) =>
    /^[A-Z]\w/.test(name) ||
    nodes.some(({ text, field: role }) => text === name && /^(function|constructor|object)$/.test(role ?? ''));
  const lookUp = async (name: string) => {
    const own = stated.findLast(({ local }) => local === name);
    if (own) return names.stated(own);
    for (const { from } of wildcards) {
      const found = await names.fromWildcard(name, from);
      if (found) return found;
    }
    return isMeant(name) ? names.unstated(name) : undefined;
  };
  const isBuiltIn = (name: string) => BUILT_INS[dialect].has(name) && !stated.some(({ local }) => local === name);
  const resolved: Resolved[] = [];
  for (const name of [...free].filter((some) => !isBuiltIn(some))) {
    const found = await lookUp(name);
    if (!found) return undefined;
    resolved.push(found);
  }
  // The repository's own `round` is meant only where nothing else is the repository's.
  const [first] = free;
  const own =
    first && !resolved.some(({ path }) => path) && names.definitionOf(first) ? await lookUp(first) : undefined;
  return own ? [own, ...resolved] : resolved;
}
