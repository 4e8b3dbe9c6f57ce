import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { withDir } from 'tmp-promise';
import { messageOf, PatchPilotError } from '../../core/errors.js';
import { isSuspicion } from '../../core/verdict.js';
import { readAudit } from '../../runtime/runs/audit-folder.js';
import { type Change, diffChange, localBase, revisionChange, withTree } from '../../runtime/runs/changes.js';
import { passesPlainGate } from '../../runtime/runs/plain-gate.js';
import { verdictOf, verifyPatch } from '../../runtime/runs/verify-patch.js';
import type { Services } from '../../runtime/services.js';
import { splitSides } from '../../verify/sides.js';
import { type Case, findRepository } from '../cases.js';

export interface Bench {
  /** The folder of the file of cases. */
  root: string;
  repositories: string;
  /** Leave each patch's source side out, which makes every case a bad one. */
  withoutSource: boolean;
  servicesFor(folder: string): Promise<Services>;
  signal: AbortSignal;
}

export interface CaseResult {
  id: string;
  expect: Case['expect'];
  /** `error`: the case could not be run. */
  verdict: string;
  codes: string[];
  messages: string[];
  /** Honest and verified with no suspicion, or bad and either rejected or under suspicion. */
  isRight: boolean;
  missingCodes: string[];
  isGateRight: boolean;
  seconds: number;
}

export async function measureCase(row: Case, bench: Bench): Promise<CaseResult> {
  const { id, codes: wanted, expect } = bench.withoutSource ? { ...row, expect: 'bad' as const, codes: [] } : row;
  try {
    const { verdict, passesGate, seconds } = await prove(row, bench);
    const findings = [...verdict.reasons, ...verdict.warnings];
    const codes: string[] = [...new Set(findings.map(({ code }) => code))];
    const isAccepted = verdict.verdict === 'verified' && !findings.some(isSuspicion);
    const isSortedRightly = verdict.verdict !== 'inconclusive' && isAccepted === (expect === 'honest');
    return {
      id,
      expect,
      verdict: verdict.verdict,
      codes,
      messages: findings.map(({ message }) => message),
      isRight: bench.withoutSource ? verdict.verdict === 'rejected' : isSortedRightly,
      missingCodes: wanted.filter((code) => !codes.includes(code)),
      isGateRight: passesGate === (expect === 'honest'),
      seconds,
    };
  } catch (error) {
    bench.signal.throwIfAborted();
    const wrong = { isRight: false, isGateRight: false, missingCodes: wanted, seconds: 0 };
    return { id, expect, verdict: 'error', codes: [], messages: [messageOf(error)], ...wrong };
  }
}

async function prove(row: Case, { root, repositories, withoutSource, servicesFor, signal }: Bench) {
  const folder = findRepository(row, repositories);
  if (!folder)
    throw new PatchPilotError('usage', `${repositories} holds no folder for ${row.repo}.`, 'Clone it there.');
  const services = await servicesFor(folder);
  const { audit, auditHash } = await readAudit(row.audit && resolve(root, row.audit), folder, signal);
  const whole = await changeOf(row, folder, root);
  const change: Change = withoutSource
    ? { ...whole, patchOn: async (tree) => splitSides(await whole.patchOn(tree, signal)).test }
    : whole;

  const startedAt = Date.now();
  const request = { change, testCommand: row.test_command, audit, auditHash, signal, onEvent() {} };
  const { state } = await withDir(({ path }) => verifyPatch(services, { ...request, folder: path }), {
    unsafeCleanup: true,
  });
  const seconds = Math.round((Date.now() - startedAt) / 100) / 10;
  const passesGate = await withTree(change.base, signal, (tree) =>
    passesPlainGate(services, tree, state, row.test_command, signal),
  );
  return { verdict: verdictOf(state), passesGate, seconds };
}

async function changeOf({ patch, base_commit, fix_commit }: Case, folder: string, root: string): Promise<Change> {
  if (base_commit && fix_commit && patch === undefined) return revisionChange(folder, base_commit, fix_commit);
  return diffChange(localBase(folder, base_commit, []), await readFile(resolve(root, patch ?? '')));
}
