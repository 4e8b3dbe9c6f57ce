import { join } from 'node:path';
import { type Instance, parseInstances } from '../bench/swe-bench/instances.js';
import { type Predicted, predict } from '../bench/swe-bench/predict.js';
import { Predictions } from '../bench/swe-bench/predictions.js';
import { count, decodeText } from '../core/text.js';
import { listFlag, openFixingBench, selectOnly } from './bench-fixing.js';
import { readInput, resolveFolder, usageError } from './input.js';
import type { SettingFlags } from './open-services.js';
import { indent, lines } from './plain.js';
import { EXIT, type Terminal } from './terminal.js';

const MAX_INSTANCES_MB = 400;

interface SweFlags extends SettingFlags {
  repos?: string;
  remote: string;
  only?: string;
  out: string;
  json?: boolean;
}

export async function benchSweCommand(file: string, flags: SweFlags, terminal: Terminal): Promise<number> {
  const { stdout, stderr, signal } = terminal;
  const text = decodeText(await readInput(file, MAX_INSTANCES_MB, terminal));
  const instances = selectOnly(parseInstances(text, file), flags.only);
  const repositories = flags.repos === undefined ? undefined : resolveFolder(flags.repos, terminal, '--repos');
  const bench = await openFixingBench(flags, listFlag('--model', flags.model), terminal);
  const [entrant, ...others] = bench.entrants;
  if (!entrant || others.length > 0) throw usageError('--model takes one model.', 'Run each with its own --out.');
  const predictions = await Predictions.open(join(bench.out, 'predictions.jsonl'), entrant.name);

  const waiting = instances.filter(({ id }) => predictions.patchFor(id) === undefined);
  const done = instances.length - waiting.length;
  if (done > 0) stderr.write(lines(`Going on after ${count(done, 'earlier prediction')}.`));
  const tried: Predicted[] = [];
  try {
    for (const instance of waiting) {
      if (entrant.stopped || signal.aborted) break;
      stderr.write(lines(`[${done + tried.length + 1}/${instances.length}] ${instance.id} with ${entrant.name}`));
      const result = await predict(instance, { ...bench, entrant, repositories, remote: flags.remote });
      if (result.patch !== null) await predictions.add(instance.id, result.patch);
      tried.push(result);
      stderr.write(indent(lines(`=> ${result.outcome}: ${result.reason}`)));
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }

  const result = { ...tally(instances, predictions), model: entrant.name, stopped: entrant.stopped, instances: tried };
  (flags.json ? stderr : stdout).write(describeTally(result));
  if (flags.json) stdout.write(`${JSON.stringify(result, null, 2)}\n`);
  if (signal.aborted) return EXIT.interrupted;
  return result.isComplete ? EXIT.success : EXIT.failure;
}

function tally(instances: readonly Instance[], predictions: Predictions) {
  const patches = instances.map(({ id }) => predictions.patchFor(id));
  const missing = patches.filter((patch) => patch === undefined).length;
  const empty = patches.filter((patch) => patch === '').length;
  return {
    isComplete: missing === 0,
    predictions: predictions.path,
    withPatch: patches.length - missing - empty,
    empty,
    missing,
  };
}

function describeTally({ withPatch, empty, missing, predictions }: ReturnType<typeof tally>): string {
  return lines(
    `${count(withPatch + empty, 'prediction')}, ${withPatch} with a verified patch: ${predictions}`,
    missing > 0 && `${count(missing, 'instance has', 'instances have')} none yet. Run the same command again to go on.`,
    'No score was measured: that takes the official SWE-bench harness.',
  );
}
