import { type Change, diffChange, localBase, revisionChange } from '../runtime/runs/changes.js';
import { verifyPatch } from '../runtime/runs/verify-patch.js';
import { verificationResult } from '../runtime/runs/verify-result.js';
import type { VerifyOptions, VerifyResult } from './api.js';
import { withCall } from './call.js';
import { parseOptions, verifyOptions, wrongOptions } from './options.js';

export async function verify(given: VerifyOptions): Promise<VerifyResult> {
  const options = parseOptions(verifyOptions, given);
  const changeIn = chooseChange(options);
  return withCall(options, async ({ services, folder, signal, onEvent }) => {
    const request = { change: changeIn(folder), folder, testCommand: options.testCommand, signal, onEvent };
    const proof = await verifyPatch(services, request);
    signal.throwIfAborted();
    return verificationResult(proof);
  });
}

function chooseChange(options: {
  patch?: string | Uint8Array;
  base?: string;
  head?: string;
}): (folder: string) => Change {
  const { patch, base, head } = options;
  if (patch !== undefined && !head) return (folder) => diffChange(localBase(folder, base, []), Buffer.from(patch));
  if (patch === undefined && base && head) return (folder) => revisionChange(folder, base, head);
  throw wrongOptions('It is not clear which change to verify. Give either patch, or base and head.');
}
