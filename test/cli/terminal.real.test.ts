import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { stateOfDisk } from '../adapters/git/real-git.js';
import { describeNeeding } from '../support/needs.js';
import { inTerminal } from '../support/pty.js';
import { call, calls, type Turn } from '../support/scripted-model.js';
import { folderOf } from '../support/trees.js';
import { until } from '../support/until.js';
import { modelPlaying } from './command-line.js';
import { FIXED_SUM, fixesSum, SUM, writesTest } from './sum.js';

const [ENTER, CTRL_C] = ['\r', '\x03'];
const GREEN = '\x1b[32m';

async function sitDown(turns: Turn[], more: Record<string, string> = {}) {
  const { env, requests } = await modelPlaying(...turns);
  const [folder, PATCHPILOT_HOME] = await Promise.all([folderOf(SUM), folderOf({})]);
  const quick = { PATCHPILOT_SANDBOX: 'local', PATCHPILOT_MUTATION_BUDGET: '0', PATCHPILOT_SEARCH_BUDGET: '0' };
  const settings = { ...env, ...quick, HOME: PATCHPILOT_HOME, PATCHPILOT_HOME, ...more };
  return { folder, requests, start: (args: string[], columns?: number) => inTerminal(folder, args, settings, columns) };
}

describeNeeding('pty', 'at a real terminal', () => {
  it('asks for the bug, for each edit, and before it writes', async () => {
    const rewrites = calls(call('write_file', { path: 'sum.sh', content: 'echo 5\n' }));
    const { folder, requests, start } = await sitDown([writesTest, rewrites, fixesSum]);
    const terminal = start(['fix', '--approve-edits']);

    await terminal.answer('> ', `\`sum.sh\` subtracts${ENTER}Two and three give -1.${ENTER}`);
    await terminal.answer('[y/N]', `y${ENTER}`);
    await terminal.answer('[y/N]', `Not a constant, please${ENTER}`);
    await terminal.answer('[y/N]', `y${ENTER}`);
    await terminal.answer('Write this fix to the folder?', `y${ENTER}`);

    expect(await terminal.status).toBe(0);
    expect(readFileSync(join(folder, 'sum.sh'), 'utf8')).toBe(FIXED_SUM);
    expect(requests.map(({ rawBody }) => rawBody).join()).toMatch(/Two and three give -1.*Not a constant, please/);
    expect(terminal.output()).toContain(`${GREEN}+${FIXED_SUM.trim()}`);
    expect(terminal.screen()).toMatch(/● Looking for a test that fails\n.*\d s, [\d,]+ tokens\n● Working on a fix/s);
    expect(terminal.screen()).not.toMatch(/[\u2800-\u28ff]/);
  });

  it('leaves the files alone after Ctrl+C, in a model call or at the question, and writes no escape under NO_COLOR', async () => {
    const neverAnswers = () => new Promise<never>(() => {});
    const { folder, requests, start } = await sitDown([writesTest, neverAnswers, fixesSum], { NO_COLOR: '1' });
    const disk = stateOfDisk(folder);

    const first = start(['run', '`sum.sh` subtracts \x1b[2J'], 30);
    await until(() => requests.length === 2);
    await first.answer('tokens', CTRL_C);
    expect(await first.status).toBe(130);
    expect(first.screen()).toMatch(/Cancelled.*patchpilot resume \d+T/s);

    const second = start(['resume']);
    await second.answer('Write this fix to the folder?', CTRL_C);
    expect(await second.status).toBe(130);

    expect(stateOfDisk(folder)).toEqual({ ...disk, '.patchpilot': expect.anything() });
    expect(first.output() + second.output()).not.toContain('\x1b');
    const statusLines = first.output().match(/[\u2800-\u28ff][^\r^]*/g) ?? [];
    expect(Math.max(...statusLines.map(({ length }) => length))).toBe(29);
  });
});
