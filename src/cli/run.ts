import { writeFile } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { diffText, readableDiff, renderDiff } from '../core/diff.js';
import { failedHypotheses, provedCandidate } from '../core/findings.js';
import type { Approver } from '../core/ports/publisher.js';
import { costUsd } from '../core/usage.js';
import { describeUsage, HEADLINES } from '../report/progress.js';
import { runOnFolder } from '../runtime/folder-run.js';
import { chooseModel, warningOnPrice } from '../runtime/model.js';
import type { TracedRun } from '../runtime/traced-run.js';
import { readIssue, resolveAuditFolder, resolveFolder, resolveOutputFile, usageError } from './input.js';
import { loadSettings, openServices, type SettingFlags, tellOn } from './open-services.js';
import { indent, lines } from './plain.js';
import { progressLines } from './run-progress.js';
import { EXIT, type Terminal } from './terminal.js';

interface RunFlags extends SettingFlags {
  repo: string;
  testCommand?: string;
  hint?: string;
  audit?: string;
  llmRepair: boolean;
  yes?: boolean;
  patchFile?: string;
  json?: boolean;
}

export async function runCommand(words: string[], flags: RunFlags, terminal: Terminal): Promise<number> {
  const folder = resolveFolder(flags.repo, terminal);
  const patchFile = flags.patchFile === undefined ? undefined : resolveOutputFile(flags.patchFile, terminal);
  if (flags.testCommand?.trim() === '')
    throw usageError('--test-command is empty.', 'Give a command, or leave the flag out.');
  const auditFolder = resolveAuditFolder(flags.audit, terminal);
  const issue = await readIssue(words, terminal);
  const settings = await loadSettings(flags, terminal);
  const model = flags.llmRepair ? await chooseModel(settings.env) : null;
  if (!model && flags.llmRepair && flags.model)
    throw usageError('--model is given, but no key is set.', 'Set OPENAI_API_KEY or ANTHROPIC_API_KEY.');
  // The budgets that runs share are the App's.
  const warning = warningOnPrice(model, { ...settings, budgets: [] });
  if (warning) tellOn(terminal)(warning);

  const ask = approver(flags, terminal);
  const run = await runOnFolder(await openServices(settings, folder, terminal), {
    folder,
    issue,
    hint: flags.hint,
    givenCheck: flags.testCommand,
    auditFolder,
    model,
    async approve(patch, signal) {
      if (patchFile) await writeFile(patchFile, renderDiff(patch));
      return ask(patch, signal);
    },
    signal: terminal.signal,
    onEvent: (event, current) => terminal.stderr.write(progressLines(event, current)),
  });

  const { ending } = run.state;
  (flags.json ? terminal.stderr : terminal.stdout).write(describeEnding(run));
  if (flags.json) terminal.stdout.write(`${JSON.stringify(resultOf(run), null, 2)}\n`);
  if (ending.outcome === 'cancelled') return EXIT.interrupted;
  return ending.outcome === 'verified' || ending.outcome === 'no_change' ? EXIT.success : EXIT.failure;
}

/** Shows the diff, and takes nothing but a `y` for a yes. */
function approver({ yes, json }: RunFlags, { stdin, stdout, stderr }: Terminal): Approver {
  return async (patch, signal) => {
    (json ? stderr : stdout).write(lines(`\n${readableDiff(patch)}\n`));
    if (yes) return true;
    if (stdin.readableEnded || stdin.destroyed) return false;
    stderr.write('Write this fix to the folder? [y/N] ');
    const reader = createInterface({ input: stdin, signal });
    const answer = await new Promise<string>((resolve) =>
      reader.once('line', resolve).once('close', () => resolve('')),
    );
    reader.close();
    if (!stdin.isTTY) stderr.write('\n');
    stdin.destroy();
    signal.throwIfAborted();
    return /^y(es)?$/i.test(answer.trim());
  };
}

function describeEnding({ state, trace, receipt }: TracedRun): string {
  const { outcome, reason, remedy, questions = [], output, patch } = state.ending;
  const proved = provedCandidate(state);
  const isWritten = state.publication?.kind === 'folder' && state.publication.isWritten;
  return lines(
    `${HEADLINES[outcome]} (${outcome}). ${reason}`,
    output && indent(output),
    patch && `\n${readableDiff(patch)}\n`,
    ...questions.map((question) => `  - ${question}`),
    remedy,
    outcome === 'error' && 'To see the log, set PATCHPILOT_LOG_LEVEL=error.',
    outcome === 'verified' && (isWritten ? 'The fix is written to the folder.' : 'Your files are unchanged.'),
    proved && !isWritten && `The fix is in ${trace}/candidate-${proved.number}.patch`,
    receipt && `Receipt: ${receipt}`,
    `${describeUsage(state)} Trace: ${trace}`,
  );
}

function resultOf({ state, trace, receipt }: TracedRun) {
  const { outcome, reason, remedy, questions, patch } = state.ending;
  const proved = provedCandidate(state);
  const shown = proved?.patch ?? patch;
  return {
    outcome,
    reason,
    remedy: remedy ?? null,
    questions: questions ?? [],
    patch: shown ? diffText(shown) : null,
    written: state.publication?.kind === 'folder' && state.publication.isWritten,
    hypotheses: failedHypotheses(state).map(({ summary, source, reasons }) => ({
      summary,
      source,
      reason: reasons.map(({ code, message }) => `${code}: ${message}`).join(' '),
    })),
    warnings: proved?.verdict.warnings ?? [],
    confidence: proved?.confidence ?? null,
    bugClass: proved?.bugClass ?? null,
    usage: state.usage,
    costUsd: costUsd(state),
    receipt,
    trace,
  };
}
