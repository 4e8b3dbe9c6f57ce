import { createHmac, randomUUID } from 'node:crypto';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, describe, expect, it } from '@jest/globals';
import type { Issue } from '../support/github/index.js';
import { GREETER, givesUp, VAGUE, VAGUE_ISSUE } from '../support/greeter.js';
import { shareWorld } from '../support/world.js';

const world = shareWorld({ repository: { files: GREETER }, model: [] });

let asked: ReturnType<typeof world.script>;
beforeEach(() => {
  asked = world.script([], VAGUE);
});

const openIssue = (fields = {}) => world.repo.openIssue({ ...VAGUE_ISSUE, ...fields });
const prompts = () => asked().map(({ messages }) => messages[0]?.text);
const jobsOn = ({ number }: Issue) =>
  world.log.map((line) => JSON.parse(line)).filter((l) => l.msg === 'Stored a job.' && l.issue.endsWith(`#${number}`));

/** Keeps every job from getting past its permission check until `act` is done, then lets them finish. */
async function whileJobsWait(act: () => Promise<unknown>): Promise<void> {
  const lift = world.github.fail({ path: /\/permission$/, status: 503, times: Infinity });
  await act().finally(lift);
  await world.runUntilIdle();
}

describe('what makes a job', () => {
  it.each([
    ['PatchPilot', 1],
    ['patchpilot-later', 0],
  ])('takes the whole name of a label, in any case: %s makes %i', async (label, jobs) => {
    const issue = await openIssue();
    await issue.addLabel(label);
    await world.runUntilIdle();

    expect(jobsOn(issue)).toHaveLength(jobs);
    expect(world.botComments(issue)).toHaveLength(jobs);
  });

  it('makes one job of an issue that is opened with two labels', async () => {
    const issue = await openIssue({ by: 'maintainer', labels: ['bug', 'patchpilot'] });
    await world.runUntilIdle();

    expect(issue.deliveries.map(({ status }) => status)).toEqual([200, 200, 200]);
    expect(jobsOn(issue)).toHaveLength(1);
    expect(world.botComments(issue)).toHaveLength(1);
  });

  it('makes one job of a delivery, however often and whenever it is repeated', async () => {
    const issue = await openIssue();
    const delivery = await issue.comment('/patchpilot retry', { silently: true });
    const repeats = await Promise.all([delivery.redeliver(), delivery.redeliver(), delivery.redeliver()]);
    await world.runUntilIdle();
    repeats.push(await delivery.redeliver());
    await world.runUntilIdle();

    expect(repeats.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
    expect(asked()).toHaveLength(1);
  });

  it.each(['patchpilot[bot]', 'renovate[bot]'])('ignores %s, even with write access', async (by) => {
    world.repo.setRole(by, 'write');
    const issue = await openIssue();
    await issue.comment('It failed.\n\n/patchpilot retry', { by });
    await issue.addLabel('patchpilot', { by });

    expect(jobsOn(issue)).toEqual([]);
  });

  it('ignores a command that is quoted or fenced', async () => {
    const issue = await openIssue();
    await issue.comment('> /patchpilot retry\n\ndid this work?');
    await issue.comment('```\n/patchpilot retry\n```');

    expect(jobsOn(issue)).toEqual([]);
  });

  it('does not take a pull request for an issue to fix', async () => {
    const pull = await world.repo.openPullRequest({ title: 'Fix', files: { 'a.txt': 'a' }, fromFork: true });

    expect((await pull.addLabel('patchpilot')).status).toBe(200);
    expect(jobsOn(pull)).toEqual([]);
    await pull.comment('/patchpilot retry');
    await world.runUntilIdle();

    expect(world.botComments(pull)).toEqual([expect.stringContaining("only on an issue or the bot's pull request")]);
    expect(asked()).toEqual([]);
  });
});

describe('who is obeyed', () => {
  it.each(['triage', 'read', 'unknown'] as const)('says and spends nothing for a sender with role %s', async (role) => {
    if (role !== 'unknown') world.repo.setRole(role, role);
    const issue = await openIssue({ by: role, labels: ['patchpilot'] });
    await issue.comment('/patchpilot retry', { by: role });
    await world.runUntilIdle();

    expect(jobsOn(issue)).toHaveLength(2);
    expect(world.botComments(issue)).toEqual([]);
    expect(asked()).toEqual([]);
  });

  it('ends a loop of relabelling after ten runs, and says so once', async () => {
    const issue = await openIssue();
    await issue.addLabel('patchpilot');
    for (let round = 1; round < 15; round++) {
      if (round < 12) await world.runUntilIdle();
      await issue.removeLabel('patchpilot');
      await issue.addLabel('patchpilot');
    }
    await world.runUntilIdle();

    expect(asked()).toHaveLength(10);
    expect(world.botComments(issue).slice(10)).toEqual([expect.stringContaining('started 10 times within a day')]);
  });
});

describe('a job that had to wait', () => {
  it('does nothing if the issue was closed, deleted or unlabelled meanwhile', async () => {
    const [closed, deleted, unlabelled] = [await openIssue(), await openIssue(), await openIssue()];
    await whileJobsWait(async () => {
      for (const issue of [closed, deleted, unlabelled]) await issue.addLabel('patchpilot');
      await closed.close();
      deleted.delete();
      await unlabelled.removeLabel('patchpilot');
    });

    expect(asked()).toEqual([]);
    expect([closed, unlabelled].flatMap(world.botComments)).toEqual([]);
  });

  it('runs once for a label that was taken off and put back meanwhile', async () => {
    const issue = await openIssue();
    await whileJobsWait(async () => {
      await issue.addLabel('patchpilot');
      await issue.removeLabel('patchpilot');
      await issue.addLabel('patchpilot');
    });

    expect(asked()).toHaveLength(1);
  });

  it('works on the text that was approved, until a new trigger approves the new one', async () => {
    const issue = await openIssue({ body: 'Approved body' });
    await issue.comment('Approved comment', { by: 'reporter' });
    await issue.comment('Harmless at first', { by: 'reporter' });
    await whileJobsWait(async () => {
      await issue.addLabel('patchpilot');
      world.github.advanceClock(60_000);
      issue.edit({ title: 'Late title', body: 'Late body' });
      issue.editComment(issue.comments()[1]?.id ?? 0, 'Late edit');
      await issue.comment('Late comment', { by: 'reporter' });
    });
    await issue.comment('/patchpilot retry');
    await world.runUntilIdle();

    const [first, second] = prompts();
    expect(first).toMatch(/Approved body.*Approved comment/s);
    expect(first).not.toContain('Late');
    expect(second).toMatch(/Late title.*Late body.*Late edit.*Late comment/s);
  });

  it('waits for the run before it on its issue, while other issues go ahead', async () => {
    const [busy, other] = [await openIssue(), await openIssue()];
    let askedMeanwhile = 0;
    asked = world.script(
      [
        async () => {
          await busy.comment('/patchpilot retry second');
          await busy.comment('/patchpilot retry third');
          await other.addLabel('patchpilot');
          while (world.botComments(other).length === 0) await sleep(20);
          askedMeanwhile = asked().length;
          return givesUp;
        },
        givesUp,
        givesUp,
      ],
      VAGUE,
    );
    await busy.comment('/patchpilot retry first');
    await world.runUntilIdle();

    expect(askedMeanwhile).toBe(2);
    expect(prompts().map((text) => /<hint>\n(\w+)/.exec(text ?? '')?.[1])).toEqual([
      'first',
      undefined,
      'second',
      'third',
    ]);
  });
});

describe('what the model is told', () => {
  it('gets only the title of an issue that has no body', async () => {
    asked = world.script([givesUp]);
    await (await openIssue({ title: 'sum([]) throws', body: null })).addLabel('patchpilot');
    await world.runUntilIdle();

    expect(prompts()[0]).toContain('<issue>\nsum([]) throws\n</issue>');
  });

  it('gets a correction from the second page of comments, and the words of a deleted account', async () => {
    const issue = await openIssue();
    for (let number = 1; number <= 130; number++) {
      const by = number === 2 ? null : 'maintainer';
      await issue.comment(number === 104 ? 'It is only the second page' : `Me too ${number}`, { by, silently: true });
    }
    await issue.addLabel('patchpilot');
    await world.runUntilIdle();

    expect(prompts()[0]).toContain('Comment by an unknown user:\nMe too 2\n');
    expect(prompts()[0]).toContain('Comment by maintainer:\nIt is only the second page');
  });
});

describe('the webhook endpoint', () => {
  const sign = (body: Buffer, secret = world.github.app.webhookSecret) =>
    `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;

  /** Resolves with the status, or with `null` if the App hangs up. */
  function post(chunks: Buffer[], headers: Record<string, string | number>, path = ''): Promise<number | null> {
    const usual = { 'content-type': 'application/json', 'x-github-event': 'issues', 'x-github-delivery': randomUUID() };
    const url = new URL(path, world.webhookUrl());
    const outgoing = request(url, { method: 'POST', agent: false, headers: { ...usual, ...headers } });
    const status = new Promise<number | null>((resolve) => {
      outgoing.on('response', (response) => resolve(response.resume().statusCode ?? null));
      outgoing.on('error', () => resolve(null));
    });
    const send = ([chunk, ...rest]: Buffer[]) => (chunk ? outgoing.write(chunk, () => send(rest)) : outgoing.end());
    send(chunks);
    return status.finally(() => outgoing.destroy());
  }

  async function unsentRetry(fields = {}) {
    const issue = await openIssue(fields);
    const { payload } = await issue.comment('/patchpilot retry', { silently: true });
    return { issue, body: Buffer.from(JSON.stringify(payload)) };
  }

  it.each([
    ['its own path', ''],
    ['the bare address, which the set-up page registers', '/'],
  ])('accepts a payload whose chunks split an emoji, at %s', async (_, path) => {
    const { body } = await unsentRetry({ title: 'Größe 🐛' });
    const middle = body.indexOf('🐛') + 2;
    const headers = { 'x-github-event': 'issue_comment', 'x-hub-signature-256': sign(body) };

    expect(await post([body.subarray(0, middle), body.subarray(middle)], headers, path)).toBe(200);
    await world.runUntilIdle();
    expect(prompts()[0]).toContain('Größe 🐛');
  });

  it('answers 400 to a signature that is missing, short or wrong, and stores nothing', async () => {
    const { issue, body } = await unsentRetry();
    const event = { 'x-github-event': 'issue_comment' };

    expect(await post([body], event)).toBe(400);
    for (const signature of ['', 'sha256=ab', sign(body, 'development'), `sha256=${'é'.repeat(64)}`]) {
      expect([signature, await post([body], { ...event, 'x-hub-signature-256': signature })]).toEqual([signature, 400]);
    }
    expect(jobsOn(issue)).toEqual([]);
  });

  it('answers 400 to a body that is empty or is not JSON', async () => {
    for (const body of [Buffer.from(''), Buffer.from('{')]) {
      expect(await post([body], { 'x-hub-signature-256': sign(body) })).toBe(400);
    }
  });

  it('refuses a body of more than 25 MB, whether or not its length is stated, and lives on', async () => {
    const headers = { 'x-hub-signature-256': 'sha256=00' };
    const megabyte = Buffer.alloc(2 ** 20, ' ');

    expect(await post([Buffer.from('{')], { ...headers, 'content-length': 25 * 2 ** 20 + 1 })).toBe(413);
    expect(await post(Array(26).fill(megabyte), headers)).toBeNull();
    expect((await fetch(new URL('/healthz', world.webhookUrl()))).status).toBe(200);
  });

  it.each([
    ['/readyz', 200],
    ['/probot', 404],
    ['/api/github/webhooks', 404],
  ])('answers GET %s with %i', async (path, status) => {
    expect((await fetch(new URL(path, world.webhookUrl()))).status).toBe(status);
  });
});
