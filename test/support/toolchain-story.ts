import { cp } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { expect } from '@jest/globals';
import type { Environment } from '../../src/runtime/settings/environment.js';
import { patchpilotJson } from '../cli/command-line.js';
import { upstreamProxy } from './machine-proxy.js';
import { folderOf } from './trees.js';

/**
 * Takes `fixtures/toolchains/<name>` from its issue, which quotes a test and a fix, to a verified fix: through the
 * command line, with no configuration and no model.
 */
export async function verifiesFixture(name: string, env: Environment = {}): Promise<void> {
  const fixture = fileURLToPath(new URL(`../../fixtures/toolchains/${name}`, import.meta.url));
  const folder = await folderOf({});
  await cp(`${fixture}/repository`, folder, { recursive: true, verbatimSymlinks: true });
  const session = {
    env: { ...process.env, PATCHPILOT_SEARCH_BUDGET: '0', PATCHPILOT_HOME: await folderOf({}), ...env },
  };
  const { json, stderr } = await patchpilotJson(folder, ['run', `${fixture}/issue.md`, '--no-llm-repair'], session);

  expect(`${stderr}\n${json.outcome}`).toMatch(/\nverified$/);
  expect(stderr).not.toMatch(/exit_code_only|The tests ran without that/);
}

/** For a fixture that installs from `registries`. Under the loopback guard, they are behind an upstream proxy. */
export async function verifiesOnline(name: string): Promise<void> {
  await verifiesFixture(name, {
    https_proxy: await upstreamProxy(),
    PATCHPILOT_INSTALL_HOSTS: process.env.PATCHPILOT_TEST_REGISTRIES,
  });
}
