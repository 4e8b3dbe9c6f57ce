import { folderSource, patchBetween, revisionSource } from '../adapters/git/folder.js';
import { hasCode } from '../core/errors.js';
import type { Patch } from '../core/patch.js';
import type { BaseTree } from '../core/ports/source.js';
import type { CommandResult } from '../core/test-run.js';
import type { Confidence, Verdict } from '../core/verdict.js';
import { rateConfidence } from '../verify/confidence.js';
import { Lab } from '../verify/lab.js';
import { verdictOnBadDiff } from '../verify/verdicts.js';
import { settingsFor } from './repository-config.js';
import type { Services } from './services.js';

export interface VerifyRequest {
  folder: string;
  /** A revision; without one, the working tree is the base. */
  base: string | undefined;
  change: { diff: Buffer } | { head: string };
  testCommand: string | undefined;
  signal: AbortSignal;
  onCommand(purpose: string, command: string, result: CommandResult): void;
}

export interface Verification {
  verdict: Verdict;
  confidence: Confidence | null;
}

/** Proves anyone's patch. It needs no model, and writes nothing to the folder. */
export async function verifyPatch(services: Services, request: VerifyRequest): Promise<Verification> {
  const { folder, base, testCommand, signal, onCommand } = request;
  const tree = await (base === undefined ? folderSource(folder) : revisionSource(folder, base))(signal);
  let lab: Lab | undefined;
  try {
    const { settings, limits } = await settingsFor(tree, services.settings, testCommand);
    const patch = await patchOf(request, tree);
    const { commandTimeoutMs } = limits;
    lab = new Lab({
      tree,
      sandboxes: services.sandboxes,
      settings,
      isGivenCheck: false,
      commandTimeoutMs,
      signal,
      onCommand: async (...args) => onCommand(...args),
    });
    const verdict = await lab.verify(patch);
    return { verdict, confidence: verdict.verdict === 'verified' ? rateConfidence(patch, verdict) : null };
  } catch (error) {
    if (hasCode(error, 'patch_invalid')) return { verdict: verdictOnBadDiff(error), confidence: null };
    throw error;
  } finally {
    await lab?.dispose();
    await tree.dispose();
  }
}

async function patchOf({ folder, change, signal }: VerifyRequest, tree: BaseTree): Promise<Patch> {
  if ('diff' in change) return tree.applyDiff(change.diff);
  const head = await revisionSource(folder, change.head)(signal);
  try {
    return await patchBetween(tree, head);
  } finally {
    await head.dispose();
  }
}
