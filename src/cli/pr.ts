import { explainPull } from '../agent/explain-pull.js';
import type { FileImpact } from '../codemap/impact.js';
import { hasCode } from '../core/errors.js';
import type { Model } from '../core/ports/model.js';
import { count, listSome } from '../core/text.js';
import { type Review, withReview } from '../runtime/github/pull-review.js';
import { verifyPatch } from '../runtime/runs/verify-patch.js';
import { verificationResult } from '../runtime/runs/verify-result.js';
import type { Services } from '../runtime/services.js';
import { usageError } from './input.js';
import { loadSettings, openServices } from './open-services.js';
import { indent, lines } from './plain.js';
import { attendMending, type MendFlags } from './pr-fix.js';
import { checkRunFlags, modelFor } from './run.js';
import { EXIT, type Terminal } from './terminal.js';
import { describeResult, progressLine } from './verify.js';

const MAX_FILES_SHOWN = 30;

interface PrFlags extends MendFlags {
  fix?: boolean;
}

export async function prCommand(address: string, given: PrFlags, terminal: Terminal): Promise<number> {
  const { cwd, stdout, stderr, signal } = terminal;
  if (!given.fix && (given.yes || given.patchFile !== undefined || given.hint !== undefined))
    throw usageError('--yes, --hint and --patch-file are for a fix.', 'Add --fix.');
  const flags = { ...given, patchFile: checkRunFlags(given, terminal).patchFile };
  const settings = await loadSettings(flags, terminal);
  const model = await modelFor(settings, flags, terminal);
  const output = flags.json ? stderr : stdout;

  return withReview(address, settings, signal, async (review) => {
    const { pull, files, failures, change } = review;
    if (flags.fix && pull.state !== 'open')
      throw usageError(`The pull request is ${pull.state}, so it cannot be mended.`, 'Leave out --fix.');
    output.write(describeReview(review));
    const services = await openServices(settings, undefined, terminal);
    const explanation = model && !flags.fix ? await explanationOf(review, model, services, terminal) : null;
    if (explanation) output.write(lines(`\nIn the words of ${explanation.model}:`, indent(explanation.text)));

    const proof = await verifyPatch(services, {
      change,
      folder: cwd,
      testCommand: flags.testCommand,
      signal,
      onEvent: (event, state) => stderr.write(progressLine(event, state)),
    });
    signal.throwIfAborted();
    const verification = verificationResult(proof);
    output.write(`\nIts proof: ${describeResult(proof, verification)}`);

    const mending = flags.fix ? await attendMending({ review, proof, services, model }, flags, terminal) : null;
    const { body, cloneUrl, home, ...pullRequest } = pull;
    const failedChecks = failures.map(({ name }) => name);
    const result = {
      ...verification,
      ...mending?.result,
      pullRequest,
      files,
      failedChecks,
      explanation: explanation?.text ?? null,
    };
    if (flags.json) stdout.write(`${JSON.stringify(result, null, 2)}\n`);
    return mending?.status ?? (verification.verdict === 'verified' ? EXIT.success : EXIT.failure);
  });
}

/** The proof needs no model, so it goes on without one that fails. */
async function explanationOf({ pull, patch }: Review, model: Model, services: Services, { stderr, signal }: Terminal) {
  const { settings, redact } = services;
  if (patch.length === 0) return null;
  return explainPull({ ...pull, patch }, { model, limits: settings.limits, redact, signal }).catch((error) => {
    if (!hasCode(error, 'model_failed')) throw error;
    stderr.write(lines(redact(`The model could not explain it. ${error.message} ${error.remedy}`)));
    return null;
  });
}

function describeReview({ pull, files, failures }: Review): string {
  const total = (side: 'added' | 'removed') => files.reduce((sum, file) => sum + file[side], 0);
  const sourceFirst = files.toSorted((a, b) => Number(a.isTest) - Number(b.isTest));
  const failed = failures.map(({ name }) => name);
  return lines(
    `#${pull.number} ${pull.title}`,
    `By ${pull.author}, from ${pull.branch} into ${pull.baseBranch}, ${pull.state}.`,
    failed.length > 0 ? `Failing on GitHub: ${listSome(failed, 10)}.` : 'No check has failed on GitHub.',
    files.length > 0 && `\n${count(files.length, 'file')}, +${total('added')} -${total('removed')}`,
    ...sourceFirst.slice(0, MAX_FILES_SHOWN).map((file) => indent(describeFile(file))),
    files.length > MAX_FILES_SHOWN && indent(`and ${files.length - MAX_FILES_SHOWN} more`),
  );
}

function describeFile({ path, change, added, removed, isTest, symbols, importedBy, tests }: FileImpact): string {
  const listed = (title: string, names: string[]) => !isTest && names.length > 0 && `  ${title} ${listSome(names, 5)}`;
  return lines(
    `${path}: ${isTest ? 'test, ' : ''}${change}, +${added} -${removed}`,
    listed('touches', symbols),
    listed('imported by', importedBy),
    listed('tested by', tests),
  );
}
