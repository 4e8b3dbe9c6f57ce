// Finds a fix for an issue, and then checks that patch as if a stranger had sent it. The project's files stay as they are.
// Usage, in a project that has installed patchpilot: node fix-and-verify.mjs FOLDER ISSUE.md
import { readFile } from 'node:fs/promises';
import { run, verify } from 'patchpilot';

const [repo, issueFile] = process.argv.slice(2);
const signal = AbortSignal.timeout(10 * 60_000);
const say = (line) => process.stdout.write(`${line}\n`);

const fix = await run({
  repo,
  issue: await readFile(issueFile, 'utf8'),
  // Leave this out to use the model whose key is set.
  llmRepair: false,
  signal,
  onEvent(event) {
    if (event.type === 'step') say(`${event.description}...`);
    if (event.type === 'notice') say(event.message);
  },
});
if (fix.outcome !== 'verified') throw new Error(`${fix.outcome}: ${fix.reason}`);
say(fix.patch);

const proof = await verify({ repo, patch: fix.patch, signal });
say(`${proof.verdict}: ${proof.failToPass.join(', ')}`);
process.exitCode = proof.verdict === 'verified' ? 0 : 1;
