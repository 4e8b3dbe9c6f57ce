import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { describeNeeding } from '../support/needs.js';
import { inTerminal } from '../support/pty.js';
import { folderOf } from '../support/trees.js';

const FILE = '.config/patchpilot/config.env';
const EARLIER = '# Mine\nPATCHPILOT_MAX_STEPS=9\n';
const KEY = 'key-that-must-stay-hidden';
const DOWN = '\x1b[B';

async function start() {
  const HOME = await folderOf({ [FILE]: EARLIER });
  return { terminal: inTerminal(HOME, ['configure'], { HOME }), saved: () => readFile(join(HOME, FILE), 'utf8') };
}

describeNeeding('pty', 'configure in a terminal', () => {
  it('takes a typed name, a hidden key and an arrow key', async () => {
    const { terminal, saved } = await start();

    await terminal.answer('Which provider?', 'anth\r');
    await terminal.answer('The key for anthropic', '\r');
    await terminal.answer('Anthropic needs a key', `${KEY}\r`);
    await terminal.answer('Which sandbox?', `${DOWN}\r`);

    expect(await terminal.status).toBe(0);
    expect(await saved()).toBe(
      `${EARLIER}PATCHPILOT_PROVIDER=anthropic\nANTHROPIC_API_KEY=${KEY}\nPATCHPILOT_SANDBOX=bubblewrap\n`,
    );
    expect(terminal.output()).not.toContain(KEY.slice(0, 6));
  });

  it('changes nothing after Ctrl+C, and gives the cursor back', async () => {
    const { terminal, saved } = await start();

    await terminal.answer('Which provider?', '\r');
    await terminal.answer('The key for openai', `${KEY}\r`);
    await terminal.answer('Which sandbox?', '\x03');

    expect(await terminal.status).toBe(130);
    expect(await saved()).toBe(EARLIER);
    expect(terminal.output().lastIndexOf('\x1b[?25h')).toBeGreaterThan(terminal.output().lastIndexOf('\x1b[?25l'));
  });
});
