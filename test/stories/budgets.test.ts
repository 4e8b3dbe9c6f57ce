import { expect, it } from '@jest/globals';
import { GREETER, GREETER_ISSUE, givesUp, spells, writesTest } from '../support/greeter.js';
import { shareWorld } from '../support/world.js';

// A call uses 20 tokens of output, which cost 20 cents, and could use 16,000. So the day has room for two calls.
const world = shareWorld({
  repository: { files: GREETER },
  model: [],
  env: { PATCHPILOT_MODEL_PRICE: '0,10000', PATCHPILOT_REPOSITORY_DAILY_USD: '160.30' },
});

async function run(repo: typeof world.repo) {
  const issue = await repo.openIssue(GREETER_ISSUE);
  await issue.addLabel('patchpilot');
  await world.runUntilIdle();
  return world.botComments(issue);
}

it("stops at a repository's daily budget and says so, while another repository goes on", async () => {
  const requests = world.script([writesTest, spells('Hallo'), givesUp]);

  const [status, hypothesis] = await run(world.repo);

  expect(requests()).toHaveLength(2);
  expect(status).toMatch(
    /daily budget of \\?\$160\.30.*renews, on \d{4}-\d\d-\d\d at 00:00 UTC.*PATCHPILOT\\?_REPOSITORY\\?_DAILY\\?_USD/s,
  );
  expect(status).toMatch(/2 calls to compatible\/scripted, 240 tokens, \\?\$0\.40\./);
  expect(hypothesis).toContain('Hallo');

  const other = await world.github.createRepository({ files: GREETER });
  world.script([writesTest, spells('Hello')]);

  await run(other);

  expect(other.pullRequests()).toMatchObject([{ body: expect.stringMatching(/240 tokens, \\?\$0\.40/) }]);
});
