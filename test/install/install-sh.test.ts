import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { execa } from 'execa';
import { whenFileEnds } from '../support/cleanup.js';
import { describeNeeding } from '../support/needs.js';
import { folderOf } from '../support/trees.js';

const SCRIPT = readFileSync(new URL('../../install/install.sh', import.meta.url), 'utf8');
const PROGRAM = '#!/bin/sh\necho 9.9.9\n';

const sumLine = (name: string, content: string) => `${createHash('sha256').update(content).digest('hex')}  ${name}\n`;
const releaseOf = (name: string, content = PROGRAM) => ({
  [name]: content,
  SHA256SUMS: sumLine('install.sh', '') + sumLine(name, content),
});

/** Pipes the script into `sh` over an older install, on a machine that calls itself `system`. */
async function install(release: Record<string, string> | null, system: string) {
  const server = createServer(({ url = '' }, response) => {
    const file = release?.[url.replace('/v9/', '')];
    response.writeHead(file === undefined ? 404 : 200).end(file);
  }).listen(0, '127.0.0.1');
  whenFileEnds(async () => void server.close());
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v9`;

  const [kernel, processor] = system.split(' ');
  const uname = `#!/bin/sh\nif [ "$1" = -s ]; then echo ${kernel}; else echo ${processor}; fi\n`;
  const root = await folderOf({
    'tools/uname': { mode: '100755', content: uname },
    'my home/.local/bin/patchpilot': 'old',
  });
  const { exitCode, all } = await execa('sh', {
    input: release ? SCRIPT.replace('@RELEASE_URL@', url) : SCRIPT,
    env: { HOME: join(root, 'my home'), PATH: `${join(root, 'tools')}:${process.env.PATH}` },
    extendEnv: false,
    reject: false,
    all: true,
  });
  const folder = join(root, 'my home/.local/bin');
  const files = Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
  return { exitCode, output: all, files };
}

describeNeeding('curl', 'install.sh', () => {
  it.each([
    ['Linux x86_64', 'patchpilot-linux-x64'],
    ['Linux aarch64', 'patchpilot-linux-arm64'],
    ['Darwin arm64', 'patchpilot-darwin-arm64'],
  ])('installs the executable for %s, and says how to reach it', async (system, name) => {
    expect(await install(releaseOf(name), system)).toEqual({
      exitCode: 0,
      output: expect.stringMatching(/PatchPilot 9\.9\.9 is in .*\nAdd that folder to your PATH/),
      files: { patchpilot: PROGRAM },
    });
  });

  const [name, linux] = ['patchpilot-linux-x64', 'Linux x86_64'];
  it.each<[string, Record<string, string> | null, string]>([
    ['is not the one in SHA256SUMS', { ...releaseOf(name), [name]: `${PROGRAM}#` }, linux],
    ['SHA256SUMS could not be downloaded', { [name]: PROGRAM }, linux],
    [`the release has no ${name}`, releaseOf('patchpilot-linux-arm64'), linux],
    ['does not run here', releaseOf(name, '#!/bin/sh\nexit 127\n'), linux],
    ['names no release', null, linux],
    ['Run install.ps1', releaseOf(name), 'MINGW64_NT x86_64'],
    ['processor riscv64', releaseOf(name), 'Linux riscv64'],
  ])('keeps the older install, and says "%s"', async (words, release, system) => {
    expect(await install(release, system)).toEqual({
      exitCode: 1,
      output: expect.stringContaining(words),
      files: { patchpilot: 'old' },
    });
  });
});
