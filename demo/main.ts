import '../test/support/loopback-only.cjs';
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { withDir } from 'tmp-promise';
import { appEnvironment, startAppFor, untilIdle } from '../test/support/app.js';
import { type GitHub, type Issue, type Repository, startGitHub } from '../test/support/github/index.js';
import { chooseSandbox } from './sandbox.js';

const FIXTURE = new URL('../fixtures/pager/', import.meta.url);

const say = (text: string) => process.stdout.write(`${text}\n`);
const section = (title: string, text: string) =>
  say(`\n━━ ${title} ${'━'.repeat(Math.max(3, 76 - title.length))}\n\n${text.trim()}`);

/** Labels one issue, as a maintainer would. Everything after that is the real App's own doing. */
async function demonstrate(github: GitHub, home: string, signal: AbortSignal): Promise<boolean> {
  const sandbox = await chooseSandbox(process.env, say, signal);
  say('Starting PatchPilot, with no model, and a stand-in for GitHub on this machine.');
  const env = { ...sandbox, ...appEnvironment(github, home), PATCHPILOT_LOG_LEVEL: 'error' };
  const app = await startAppFor(github, env, (line) => process.stderr.write(line));
  try {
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
    return await showResult(repository, issue);
  } finally {
    await app.stop();
  }
}

async function showResult(repository: Repository, issue: Issue): Promise<boolean> {
  for (const { author, body } of issue.comments())
    section(`${author} commented on #${issue.number}`, body.replace(/^<!--.*-->/, ''));
  const pullRequests = repository.pullRequests();
  for (const { number, title, body, head, base } of pullRequests) {
    section(`Pull request #${number}: ${title}`, body);
    section(`Its diff, ${base}...${head}`, await repository.git('diff', base, head));
  }
  return pullRequests.length === 1;
}

const interruption = new AbortController();
process.on('SIGINT', () => interruption.abort());
process.stdout.on('error', () => interruption.abort());
const github = await startGitHub();
try {
  const isFixed = await withDir(({ path }) => demonstrate(github, path, interruption.signal), { unsafeCleanup: true });
  process.exitCode = isFixed ? 0 : 1;
} catch (error) {
  if (!interruption.signal.aborted) throw error;
  process.exitCode = 130;
} finally {
  await github.stop();
}
