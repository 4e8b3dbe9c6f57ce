import { describe, expect, it } from '@jest/globals';
import { PatchPilotError } from '../../src/core/errors.js';
import { replay } from '../../src/core/run-state.js';
import { receiptOf } from '../../src/report/receipt.js';
import { statusComment } from '../../src/report/status.js';
import {
  contentsOf,
  memoryStore,
  play,
  roundsUp,
  submitsFix,
  together,
  uses,
  writes,
  writesTest,
} from '../support/engine.js';

const ISSUE = { title: 'The last page is missing', body: '`pages 3 2` prints 1, but I expected 2. CANARY' };
const NEEDS_TOOL = { testCommand: '"$HOME/tool" && sh test/run.sh' };
const INSTALL = `printf '#!/bin/sh\\necho ready\\n' > "$HOME/tool" && chmod +x "$HOME/tool" && touch made.lock`;
const tries = (...setup: string[]) => uses('try_setup', { setup, test: NEEDS_TOOL.testCommand });

describe('when set-up fails', () => {
  it('gives the command, the end of its output and the setting, where there is no model', async () => {
    const { ending } = await play({ settings: { setupCommands: ['echo no such package; exit 4'] } });

    expect(ending).toMatchObject({
      outcome: 'setup_failed',
      reason: expect.stringContaining('exit status 4'),
      output: '$ echo no such package; exit 4\nno such package',
      remedy: expect.stringContaining('`setup` in .github/patchpilot.yml'),
    });
  });

  it('lets the model find commands without the issue, replays them afresh, and offers them as a file', async () => {
    const store = memoryStore();
    const setupTurns = [uses('run_command', { command: INSTALL }), tries(), tries(INSTALL)];
    const scene = { task: ISSUE, settings: NEEDS_TOOL };
    const { state, setupRequests, proposals, snapshots, events } = await play({
      ...scene,
      store,
      setupTurns,
      turns: [writesTest, roundsUp],
    });

    expect(state.ending.outcome).toBe('verified');
    expect(setupRequests).toHaveLength(3);
    expect(JSON.stringify(setupRequests)).not.toMatch(/CANARY|last page/);
    expect(statusComment(state)).toContain(`setup:\n  - ${INSTALL}\ntest: `);
    expect(Object.keys(contentsOf(proposals[0]?.patch))).not.toContain('made.lock');
    expect(proposals[0]?.body('abc')).toContain('--setup-command');
    expect(receiptOf(state)?.commands.setup).toEqual([INSTALL]);
    expect(snapshots.disposed).toBe(snapshots.made);

    const untilPrepared = events.slice(0, events.findIndex(({ type }) => type === 'prepared') + 1);
    expect(replay(untilPrepared).stepsUsed).toBe(0);
    const resumed = await play({ ...scene, store: memoryStore(untilPrepared), turns: [writesTest, roundsUp] });
    expect([resumed.ending.outcome, resumed.setupRequests.length]).toEqual(['verified', 0]);
  });

  it('stops after four tries, takes no command that runs no test, and reports the first failure', async () => {
    const setupTurns = [
      uses('try_setup', { setup: [], test: 'true' }),
      tries('false'),
      tries(),
      tries(),
      tries(INSTALL),
    ];
    const { ending, setupRequests, requests } = await play({ settings: NEEDS_TOOL, turns: [], setupTurns });

    expect(ending).toMatchObject({
      outcome: 'setup_failed',
      reason: expect.stringContaining('which is not installed'),
    });
    expect([setupRequests.length, requests.length]).toEqual([4, 0]);
  });

  it('still names the failed set-up when the model fails too', async () => {
    const fails = () => Promise.reject(new PatchPilotError('model_failed', 'No credit.', 'Pay.'));
    const { ending } = await play({ settings: NEEDS_TOOL, turns: [], setupTurns: [fails] });

    expect(ending.outcome).toBe('setup_failed');
  });

  it('suggests `services` for a refused connection', async () => {
    const testCommand = 'echo "connect ECONNREFUSED 127.0.0.1:5432"; exit 1';
    const { ending } = await play({ settings: { testCommand } });

    expect(ending).toMatchObject({ outcome: 'setup_failed', remedy: expect.stringContaining('`services`') });
  });
});

it("lets the agent install what its manifest names, and fails only the candidate whose dependencies can't be had", async () => {
  const { state, toldBefore } = await play({
    files: { 'requirements.txt': 'good' },
    settings: { setupCommands: ['grep -v missing requirements.txt'] },
    turns: [
      writesTest,
      together(writes('requirements.txt', 'missing'), uses('install_dependencies')),
      submitsFix('It needs a library.'),
      roundsUp,
    ],
  });

  expect(toldBefore(2)).toContain('Installing the dependencies failed');
  expect(state.candidates.map(({ verdict }) => verdict?.verdict)).toEqual(['inconclusive', 'verified']);
  expect(toldBefore(3)).toContain('The patch changes the dependencies.');
});
