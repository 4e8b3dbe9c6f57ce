import { issueFromText } from '../core/issue-text.js';
import { threadAddress } from '../runtime/github/github-address.js';
import { chooseModel, warningOnPrice } from '../runtime/model.js';
import { resultOf } from '../runtime/runs/run-result.js';
import { type RunRequest, startRun } from '../runtime/runs/start-run.js';
import type { RunOptions, RunResult } from './api.js';
import { withCall } from './call.js';
import { parseOptions, runOptions } from './options.js';

export async function run(given: RunOptions): Promise<RunResult> {
  const options = parseOptions(runOptions, given);
  const { issue, hint, testCommand, sandbox, image } = options;
  return withCall(options, async ({ services, folder, ...attendant }) => {
    const { settings } = services;
    const model = options.llmRepair ? await chooseModel(settings.env) : null;
    // The budgets that runs share are the App's.
    const warning = warningOnPrice(model, { ...settings, budgets: [] });
    if (warning) attendant.tell(warning);

    const request: RunRequest = {
      goal: 'fix',
      place: { folder, cloneUrl: null },
      issue: threadAddress(issue.trim(), 'issues', settings.env) ?? issueFromText(issue.replace(/^\ufeff/, '')),
      model,
      hint,
      givenCheck: testCommand,
      flags: { sandbox, image },
    };
    return resultOf(await startRun(services, request, { ...attendant, hasApproved: options.write }));
  });
}
