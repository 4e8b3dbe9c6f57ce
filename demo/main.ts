import '../test/support/loopback-only.cjs';
import { once } from 'node:events';
import type { Issue, Repository } from '../test/support/github/index.js';
import { playStory } from './story.js';

const say = (text: string) => process.stdout.write(`${text}\n`);
const section = (title: string, text: string) =>
  say(`\n━━ ${title} ${'━'.repeat(Math.max(3, 76 - title.length))}\n\n${text.trim()}`);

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

/** Only a person at a terminal is waited for. */
async function offerPage(runUrl: string, signal: AbortSignal): Promise<void> {
  const title = 'This run in the web workspace';
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.CI) {
    section(
      title,
      'In a terminal, `npm run demo` stays open here and gives a link to it. `patchpilot serve` has the same page.',
    );
    return;
  }
  section(
    title,
    `${runUrl}\n\nThe link signs you in, and "New run" there has more examples. Press Enter to end the demo.`,
  );
  // By now the demo has succeeded, so Ctrl-C is only another way to end it.
  await Promise.any(['data', 'end'].map((event) => once(process.stdin, event, { signal }))).catch(() => {});
  process.stdin.destroy();
}

const interruption = new AbortController();
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interruption.abort());
process.stdout.on('error', () => interruption.abort());
try {
  const { repository, issue, runUrl, stop } = await playStory(say, interruption.signal);
  try {
    process.exitCode = (await showResult(repository, issue)) ? 0 : 1;
    await offerPage(runUrl, interruption.signal);
  } finally {
    await stop();
  }
} catch (error) {
  if (!interruption.signal.aborted) throw error;
  process.exitCode = 130;
}
