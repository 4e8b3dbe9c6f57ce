import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { dir } from 'tmp-promise';
import { buildWeb } from '../scripts/build-web.mjs';
import type { RunPage } from '../src/app/contract/runs.js';
import { Teardown } from '../src/runtime/service/teardown.js';
import { appEnvironment, startAppFor, untilIdle } from '../test/support/app.js';
import { startGitHub } from '../test/support/github/index.js';
import { chooseSandbox } from './sandbox.js';

const FIXTURE = new URL('../fixtures/pager/', import.meta.url);

/** Labels one issue, as a maintainer would. Everything after that is the real App's own doing. It runs until `stop`. */
export function playStory(say: (text: string) => void, signal: AbortSignal) {
  return Teardown.around(async (teardown) => {
    const github = await startGitHub();
    teardown.add(() => github.stop());
    const { path: home, cleanup } = await dir({ unsafeCleanup: true });
    teardown.add(cleanup);
    const webFolder = join(home, 'page');
    const [sandbox] = await Promise.all([chooseSandbox(process.env, say, signal), buildWeb(webFolder)]);

    say('Starting PatchPilot, with no model, and a stand-in for GitHub on this machine.');
    const token = randomUUID();
    const env = {
      ...sandbox,
      ...appEnvironment(github, home),
      PATCHPILOT_WEB_TOKEN: token,
      PATCHPILOT_LOG_LEVEL: 'error',
    };
    const app = await startAppFor(github, env, (line) => process.stderr.write(line), { webFolder });
    teardown.add(app.stop);

    const repository = await github.createRepository({
      name: 'pager',
      from: fileURLToPath(new URL('repository', FIXTURE)),
    });
    const [heading = '', ...body] = (await readFile(new URL('issue.md', FIXTURE), 'utf8')).split('\n');
    const title = heading.replace('# ', '');
    const issue = await repository.openIssue({ title, body: body.join('\n') });
    say(`Issue #${issue.number}, "${title}", quotes a test and a wrong fix. A maintainer labels it \`patchpilot\`.`);
    await issue.addLabel('patchpilot');
    await untilIdle(github, app, signal);

    const listed = await fetch(`${app.url}/api/runs`, { headers: { authorization: `Bearer ${token}` } });
    const [run] = ((await listed.json()) as RunPage).runs;
    return { repository, issue, runUrl: `${app.url}/${run ? `runs/${run.id}` : ''}#token=${token}` };
  });
}
