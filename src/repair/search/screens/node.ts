import { z } from 'zod';
import { shellQuote } from '../../../core/text.js';
import { parseRecords } from '../../../toolchains/runners/runner.js';
import { type Marker, marked } from './marks.js';
import type { Rig } from './rig.js';
import { allAre, inBytes, outcomesIn, type Screen, type Survey } from './screen.js';

const LOOKAHEAD = 25;
/** For the edit that is being tried at the deadline. */
const GRACE_MS = 1000;

const MARKER: Marker = {
  preamble: '// @ts-nocheck\n',
  call: (mark) => `globalThis.process?.patchpilotMark?.(${mark})`,
  allows: () => true,
};

/** How the process of a test file was started. */
const launchSchema = z.object({
  program: z.string(),
  options: z.array(z.string()),
  script: z.string(),
  cwd: z.string(),
  env: z.record(z.string(), z.string()),
});
type Launch = z.infer<typeof launchSchema>;

export const surveyNode: Survey = async (rig, sources) => {
  const { failingFiles, relatedFiles, bystanders } = rig.targets;
  const { changes, traceOf } = marked(sources, MARKER);
  const job = await rig.newJob('marks.cjs');
  await rig.with(changes, () => rig.testWith(job, failingFiles, rig.surveyMs));
  const records = await job.read('marks-');

  // An exit status cannot tell the failure that matters from one that was there before.
  const isClean = (file: string) => ![...bystanders].some((id) => id === file || id.startsWith(`${file}::`));
  const inSandbox = (file: string) => `${rig.sandbox.workspace.path}/${file}`;
  const launches = parseRecords(records.join('\n'), launchSchema);
  const launch = launches.find(({ script }) => failingFiles?.map(inSandbox).includes(script));
  const scripts = [...(failingFiles ?? []), ...relatedFiles.filter(isClean)].map(inSandbox);
  const screen = launch && failingFiles?.every(isClean) ? directScreen(rig, launch, scripts) : undefined;
  return { traces: records.map(traceOf), screen };
};

/** Under node:test and the like, each file is a program that can be started by itself. */
function directScreen(rig: Rig, launch: Launch, scripts: readonly string[]): Screen {
  return {
    batchSize: 300,
    lookahead: LOOKAHEAD,
    async run(edits, patience) {
      const settings = { edits: edits.map(inBytes), launch, scripts, patience, lookahead: LOOKAHEAD };
      const job = await rig.newJob('screen.cjs', settings);
      const command = `${shellQuote(launch.program)} ${shellQuote(`${job.path}/screen.cjs`)}`;
      await rig.sandbox.exec(command, { timeoutMs: rig.msLeft + GRACE_MS });
      const outcomes = outcomesIn((await job.read('results')).join(''), edits);
      return outcomes.size > 0 ? outcomes : allAre('undecided', edits);
    },
  };
}
