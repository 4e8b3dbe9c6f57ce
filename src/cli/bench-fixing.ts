import { resolve } from 'node:path';
import { type Entrant, entrantsFor } from '../bench/entrant.js';
import type { FixingBench } from '../bench/fixing.js';
import { activityOf } from '../report/progress.js';
import { warningOnPrice } from '../runtime/model.js';
import { usageError } from './input.js';
import { loadSettings, openServices, type SettingFlags, tellOn } from './open-services.js';
import { indent, lines } from './plain.js';
import type { Terminal } from './terminal.js';

const SLOW_STEPS = ['prepare', 'reproduce', 'search', 'execute', 'verify'];

/** The words of a flag that takes several, with commas between. */
export function listFlag(name: string, text: string | undefined): string[] {
  const words = text?.split(',').flatMap((word) => word.trim() || []) ?? [];
  if (text !== undefined && words.length === 0)
    throw usageError(`${name} is empty.`, 'Fill it in, or leave the flag out.');
  return words;
}

export function selectOnly<Row extends { id: string }>(rows: Row[], only: string | undefined): Row[] {
  const texts = listFlag('--only', only);
  const holds = ({ id }: Row, text: string) => id.toLowerCase().includes(text.toLowerCase());
  const unknown = texts.find((text) => !rows.some((row) => holds(row, text)));
  if (unknown) throw usageError(`No case has "${unknown}" in its id.`, 'Check --only.');
  return texts.length === 0 ? rows : rows.filter((row) => texts.some((text) => holds(row, text)));
}

/** Whatever is wrong with the settings, the models' names or the sandbox is thrown here, before any case runs. */
export async function openFixingBench(
  flags: SettingFlags & { out: string },
  models: readonly string[],
  terminal: Terminal,
): Promise<FixingBench & { entrants: Entrant[]; sandbox: string }> {
  if (!flags.out.trim()) throw usageError('--out is empty.', 'Name a folder, or leave the flag out.');
  const settings = await loadSettings({ ...flags, model: undefined }, terminal);
  const entrants = await entrantsFor(models, settings.env);
  for (const { model } of entrants) {
    const warning = warningOnPrice(model, { ...settings, budgets: [] });
    if (warning) tellOn(terminal)(warning);
  }
  const out = resolve(terminal.cwd, flags.out);
  await openServices(settings, out, terminal);
  // Its warnings have been given once. A log that was asked for must still be heard.
  const quiet = settings.logLevel ? terminal : { ...terminal, stderr: { write() {} } };
  return {
    entrants,
    out,
    sandbox: settings.sandbox,
    signal: terminal.signal,
    servicesFor: (folder) => openServices(settings, folder, quiet),
    onEvent(event, state) {
      if (event.type === 'step_started' && SLOW_STEPS.includes(event.step))
        terminal.stderr.write(lines(indent(activityOf(state))));
    },
  };
}
