import { describe, expect, it } from '@jest/globals';
import { cloneSource } from '../../../src/adapters/git/clone.js';
import { githubPublisher } from '../../../src/adapters/github/publisher.js';
import { MAX_TRIES } from '../../../src/adapters/github/retries.js';
import type { Proposal } from '../../../src/core/ports/publisher.js';
import type { VerifiedPatch } from '../../../src/core/verdict.js';
import type { GitHubOptions, RepositoryOptions } from '../../support/github/index.js';
import { patchOf, type TestFile, treeFrom } from '../../support/trees.js';
import { connect } from './connect.js';

const BRANCH = 'patchpilot/issue-7';
const PROPOSAL: Omit<Proposal, 'patch'> = {
  title: 'Fix',
  body: () => 'Why',
  commitMessage: 'Fix',
  isDraft: false,
  check: (commit) => ({ conclusion: 'success', title: 'Verified', summary: `On ${commit}`, details: 'Receipt' }),
};

async function openPublisher(options: GitHubOptions & RepositoryOptions = {}) {
  const { github, repo, client } = await connect(options);
  const cancelling = new AbortController();
  const cloneOf = (branch: string) =>
    treeFrom(cloneSource({ url: repo.cloneUrl, ref: `refs/heads/${branch}`, token: repo.issueToken() }));
  const tree = await cloneOf(repo.defaultBranch);
  const errors: unknown[] = [];
  async function publish(files: Record<string, TestFile | null> = { 'a.txt': 'b\n' }, text = {}, base = tree) {
    const patch = (await patchOf(base, files)) as VerifiedPatch;
    const proposal: Proposal = { ...PROPOSAL, patch, ...text };
    return githubPublisher(client, 7, base, (error) => errors.push(error))(proposal, cancelling.signal);
  }
  const shaOf = async (revision: string) => (await repo.git('rev-parse', revision)).trim();
  return { github, repo, tree, cloneOf, publish, shaOf, errors, cancelling };
}

describe('the commit', () => {
  it('has the very tree that was verified, and is left for GitHub to sign', async () => {
    const script = { mode: '100755', content: 'one\n' } as const;
    const { github, repo, tree, publish, shaOf } = await openPublisher({
      files: {
        'a.js': 'a\n',
        'b.js': 'b\n',
        'c.js': 'c\n',
        'bin/run.sh': script,
        file: 'f',
        'folder/x': 'x',
        tool: 't',
      },
    });
    const files = {
      'a.js': null,
      'lib/a.js': 'a\n',
      'b.js': '\ufeffb\r\n',
      'c.js': null,
      'd.js': '',
      'bin/run.sh': 'two\n',
      tool: { mode: '100755', content: 't' },
      'logo.png': Buffer.from([0x89, 0, 0xff, 0xfe]),
      'latin1.txt': Buffer.from('Größe', 'latin1'),
      link: { mode: '120000', content: 'lib/a.js' },
      'größe 🐛/#1.txt': 'x'.repeat(600_000),
      file: null,
      'file/inside': 'f',
      'folder/x': null,
      folder: 'x',
    } as const;

    await publish(files);

    expect(await shaOf(`${BRANCH}^{tree}`)).toBe(await tree.hashWith(await patchOf(tree, files)));
    expect(await repo.git('ls-tree', '--format=%(objectmode)', BRANCH, 'bin/run.sh', 'lib/a.js', 'link', 'tool')).toBe(
      '100755\n100644\n120000\n100755\n',
    );
    const sent = github.requests.find(({ path }) => path.endsWith('/git/commits'));
    expect(Object.keys(JSON.parse(sent?.body ?? '{}'))).toEqual(['message', 'tree', 'parents']);
  });

  it('is not pushed if GitHub makes another tree', async () => {
    const { github, repo, tree, publish } = await openPublisher();
    github.fail({ path: /\/git\/trees$/, status: 201, body: { sha: tree.base.tree } });

    await expect(publish()).rejects.toThrow('not the one that was verified');
    expect(await repo.git('branch', '--list', 'patchpilot*')).toBe('');
  });
});

describe('the branch', () => {
  it.each([
    ['patchpilot', 'patchpilot-issue-7'],
    [BRANCH, `${BRANCH}-2`],
    [`${BRANCH}/notes`, `${BRANCH}-2`],
    [`${BRANCH}0`, BRANCH],
  ])("leaves a person's %s alone and takes %s, on a retry too", async (theirs, ours) => {
    const { repo, publish, shaOf } = await openPublisher();
    const commit = await repo.commit(theirs, { 'notes.txt': 'Mine\n' });

    expect(await publish()).toMatchObject({ branch: ours, wasOpen: false });
    expect(await publish({ 'a.txt': 'c\n' })).toMatchObject({ branch: ours, wasOpen: true });
    expect(await shaOf(theirs)).toBe(commit);
  });

  it('stays as it is once a person has added a commit to the open pull request', async () => {
    const { repo, publish, shaOf } = await openPublisher();
    await publish();
    const commit = await repo.commit(BRANCH, { 'notes.txt': 'Mine\n' });

    expect(await publish({ 'a.txt': 'c\n' }, { title: 'Another' })).toMatchObject({ kind: 'withheld', number: 1 });
    expect(await shaOf(BRANCH)).toBe(commit);
    expect(repo.pullRequests()).toMatchObject([{ title: 'Fix' }]);
  });
});

describe('the pull request', () => {
  it('is opened once if GitHub makes the branch and the pull request, but answers 502 to each', async () => {
    const { github, repo, publish } = await openPublisher();
    github.fail({ method: 'POST', path: /\/git\/refs$/, status: 502, afterActing: true });
    github.fail({ method: 'POST', path: /\/pulls$/, status: 502, afterActing: true });

    expect(await publish()).toMatchObject({ number: 1, url: repo.pullRequest(1).url, wasOpen: false });
    expect(repo.pullRequests()).toHaveLength(1);
  });

  it('is not opened, and no branch is left, once the run is cancelled', async () => {
    const { repo, publish, cancelling } = await openPublisher();
    cancelling.abort(new Error('Stopped.'));

    await expect(publish()).rejects.toThrow('Stopped.');
    expect(await repo.git('branch', '--list', 'patchpilot*')).toBe('');
  });

  it('is tried a few times, and then its branch is named', async () => {
    const { github, publish } = await openPublisher();
    const pulls = { method: 'POST', path: /\/pulls$/ };
    github.fail({ ...pulls, status: 403, headers: { 'retry-after': '1' } });
    github.fail({ ...pulls, status: 403, headers: { 'retry-after': '0' }, times: MAX_TRIES - 2 });
    github.fail({ ...pulls, status: 500, times: Infinity });

    await expect(publish()).rejects.toThrow(`The proved fix is on the branch \`${BRANCH}\``);
    const tries = github.requests.filter(({ method, path }) => method === 'POST' && pulls.path.test(path));
    expect(tries.map(({ status }) => status)).toEqual([...Array(MAX_TRIES - 1).fill(403), 500]);
  });

  it('holds one commit against the branch that the new fix was proved on', async () => {
    const { repo, publish, cloneOf, shaOf } = await openPublisher();
    await publish();
    const tip = await repo.commit('trunk', { 'b.txt': 'b\n' });

    await publish({ 'a.txt': 'c\n' }, { title: 'Again' }, await cloneOf('trunk'));

    expect(await shaOf(`${BRANCH}^`)).toBe(tip);
    expect(repo.pullRequests()).toMatchObject([{ title: 'Again', base: 'trunk' }]);
  });

  it.each([
    [true, { draft: true, body: 'Why' }],
    [false, { draft: false, body: expect.stringMatching(/does not offer drafts.*Why$/s) }],
  ])('is a draft, or says why not (drafts allowed: %s)', async (draftsAllowed, expected) => {
    const { repo, publish } = await openPublisher({ draftsAllowed });

    await publish(undefined, { isDraft: true });

    expect(repo.pullRequests()).toMatchObject([expected]);
  });

  it.each([
    [true, 'Why'],
    [false, expect.stringMatching(/^> \[!NOTE\]\n> This fix is under suspicion.*open already.*Why$/s)],
  ])('says why it is no draft when a suspect fix updates it (was a draft: %s)', async (isDraft, body) => {
    const { repo, publish } = await openPublisher();
    await publish(undefined, { isDraft });

    await publish({ 'a.txt': 'c\n' }, { isDraft: true });

    expect(repo.pullRequests()).toMatchObject([{ draft: isDraft, body }]);
  });

  it('does not take another 422 for a lack of drafts', async () => {
    const { github, repo, publish } = await openPublisher();
    const body = { message: 'Validation Failed', errors: [{ message: 'No commits between next-draft and x' }] };
    github.fail({ method: 'POST', path: /\/pulls$/, status: 422, body });

    await expect(publish(undefined, { isDraft: true })).rejects.toThrow('No commits between');
    expect(repo.pullRequests()).toEqual([]);
  });
});

describe('the check', () => {
  it('is posted once on the commit, though GitHub makes it and answers 502', async () => {
    const { github, repo, publish, shaOf } = await openPublisher();
    github.fail({ method: 'POST', path: /\/check-runs$/, status: 502, afterActing: true });

    await publish();

    const headSha = await shaOf(BRANCH);
    expect(repo.checkRuns()).toMatchObject([
      { name: 'PatchPilot proof', headSha, conclusion: 'success', summary: `On ${headSha}`, text: 'Receipt' },
    ]);
  });

  it('is left out if the installation has not granted it, and the pull request still opens', async () => {
    const permissions = { metadata: 'read', contents: 'write', pull_requests: 'write' } as const;
    const { repo, publish, errors } = await openPublisher({ permissions });

    expect(await publish()).toMatchObject({ kind: 'pull_request', number: 1 });
    expect(repo.checkRuns()).toEqual([]);
    expect(errors).toMatchObject([{ message: expect.stringContaining('post the check (403') }]);
  });
});
