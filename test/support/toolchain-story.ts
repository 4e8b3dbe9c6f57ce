import { cp } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { expect } from '@jest/globals';
import type { Environment } from '../../src/runtime/environment.js';
import { patchpilotJson } from '../cli/command-line.js';
import { folderOf } from './trees.js';

/**
 * Takes `fixtures/toolchains/<name>` from its issue, which quotes a test and a fix, to a verified fix: through the
 * command line, with no configuration and no model. It returns what `--json` printed.
 * @param env for a fixture that installs from registries, `PATCHPILOT_INSTALL_HOSTS`
 */
export async function verifiesFixture(name: string, env: Environment = {}) {
  const fixture = fileURLToPath(new URL(`../../fixtures/toolchains/${name}`, import.meta.url));
  const folder = await folderOf({});
  await cp(`${fixture}/repository`, folder, { recursive: true, verbatimSymlinks: true });
  const session = { env: { ...process.env, PATCHPILOT_HOME: await folderOf({}), ...env } };
  const { json, stderr } = await patchpilotJson(folder, ['run', `${fixture}/issue.md`, '--no-llm-repair'], session);

  expect({ outcome: json.outcome, stderr }).toEqual({ outcome: 'verified', stderr: expect.any(String) });
  expect(stderr).not.toMatch(/exit_code_only|The tests ran without that/);
  return json;
}
