import { ancestorsOf, field, nodesIn, ofType, type SyntaxNode } from '../../../syntax/node.js';
import { applyEdit } from '../../../syntax/parse.js';
import type { Edit } from '../edits.js';
import { marked, withEdits } from './marks.js';
import type { Job, Rig } from './rig.js';
import { allAre, type Outcome, outcomesIn, type Screen, type Survey } from './screen.js';

/** A compiler stops after some errors, so it takes a few builds to learn of every edit that it refuses. */
const MAX_BUILDS = 6;
const REFUSED_EDIT = /patchpilot-edit-(\d+):\d+:(?:\d+:)? +(?:(?:fatal )?error|required from)(.*)/g;

const isDefinition = ofType('function_definition');
const runsOnlyAtRunTime = (fn: SyntaxNode) =>
  !/\bconst(expr|eval)\b/i.test(fn.text.slice(0, (field(fn, 'body')?.start ?? fn.end) - fn.start));

export const surveyC: Survey = async (rig, sources) => {
  const job = await rig.newJob('screen.h');
  const preamble = await preambleFor(job, 0, 1);
  const { changes, traceOf } = marked(sources, {
    preamble,
    call: (mark) => `patchpilot_mark(${mark})`,
    allows: runsOnlyAtRunTime,
  });
  await rig.with(changes, () => rig.testWith(job, rig.targets.files, rig.surveyMs));
  const traces = (await job.read('marks.')).map(traceOf);
  // The exit status is all that a program shows, so it must tell of this bug and no other.
  const isTelling = traces.some(({ hasFailed }) => hasFailed) && rig.targets.bystanders.size === 0;
  return { traces, screen: isTelling ? builtInScreen(rig) : undefined };
};

async function preambleFor(job: Job, edits: number, patience: number): Promise<string> {
  const settings = { FOLDER: JSON.stringify(job.path), EDITS: edits, PATIENCE: patience };
  const definitions = Object.entries(settings).map(([name, value]) => `#define PATCHPILOT_${name} ${value}\n`);
  await job.write({ 'job.h': `#ifndef PATCHPILOT_FOLDER\n${definitions.join('')}#include "screen.h"\n#endif\n` });
  return `#include "${job.path}/job.h"\n`;
}

/** One build holds a whole batch: each edited function gets a copy of its body for each edit, and picks one as it runs. */
function builtInScreen(rig: Rig): Screen {
  return {
    batchSize: 150,
    lookahead: 0,
    async run(edits, patience) {
      const outcomes = allAre('undecided', edits);
      let built = edits.filter((edit) => bodyAround(edit));
      for (let builds = 0; builds < MAX_BUILDS && built.length > 0 && rig.msLeft > 0; builds++) {
        const { found, isComplete } = await buildAndRun(rig, built, patience);
        for (const [edit, outcome] of found) outcomes.set(edit, outcome);
        if (isComplete || found.size === 0) break;
        built = built.filter((edit) => !found.has(edit));
      }
      return outcomes;
    },
  };
}

async function buildAndRun(rig: Rig, edits: readonly Edit[], patience: number) {
  const job = await rig.newJob('screen.h');
  const preamble = await preambleFor(job, edits.length, patience);
  const changes = [...new Set(edits.map(({ source }) => source))].map((source) => {
    const bodies = new Set(edits.flatMap((edit) => (edit.source === source && bodyAround(edit)) || []));
    return withEdits(
      source,
      preamble,
      [...bodies].map((body) => ({ ...body, to: withCopies(body, edits) })),
    );
  });
  const { output, exitCode, tests } = await rig.with(changes, () => rig.testWith(job, rig.targets.files));

  const printed = [output, ...(tests ?? []).map(({ failure }) => failure?.message)].join('\n');
  const refused = refusedIn(printed, edits);
  if (refused.length > 0) return { found: allAre('failed', refused), isComplete: false };
  const ousted = outcomesIn((await job.read('out.')).join(''), edits);
  const isComplete = exitCode !== null && (await job.read('marks.')).includes('failed\n');
  return { found: new Map<Edit, Outcome>([...allAre('passed', isComplete ? edits : []), ...ousted]), isComplete };
}

function refusedIn(output: string, edits: readonly Edit[]): Edit[] {
  const errors = [...output.matchAll(REFUSED_EDIT)];
  const blamed = new Set(errors.map(([, index]) => Number(index)));
  // A compiler complains of an unknown name only once.
  const unknown = errors.flatMap(([, , message = '']) =>
    /undeclared|implicit declaration/.test(message) ? (/['‘](\w+)['’]/.exec(message)?.[1] ?? []) : [],
  );
  const bringsIn = ({ source, to }: Edit, name: string) => to.includes(name) && !source.text.includes(name);
  return edits.filter((edit, index) => blamed.has(index) || unknown.some((name) => bringsIn(edit, name)));
}

/** The body that holds the edit, if it can be copied. */
function bodyAround({ node, start, end }: Edit): SyntaxNode | undefined {
  const definition = ancestorsOf(node).findLast(isDefinition);
  const body = field(definition, 'body');
  if (!definition || !body || start <= body.start || end >= body.end || !runsOnlyAtRunTime(definition))
    return undefined;
  return nodesIn(body).some(ofType('labeled_statement', 'ERROR')) ? undefined : body;
}

/** Each copy is under a file name of its own, so that an error names its edit. */
function withCopies(body: SyntaxNode, edits: readonly Edit[]): string {
  const copies = edits.flatMap((edit, index) => {
    if (!ancestorsOf(edit.node).includes(body)) return [];
    const text = applyEdit(body.text, { start: edit.start - body.start, end: edit.end - body.start, to: edit.to });
    return bodyAround(edit)
      ? `if (patchpilot_edit == ${index})\n#line 1 "patchpilot-edit-${index}"\n${text}\nelse `
      : [];
  });
  return `{ ${copies.join('')}\n#line ${body.line} "patchpilot-unedited"\n${body.text} }`;
}
