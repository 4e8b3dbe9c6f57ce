import { homedir } from 'node:os';
import { PatchPilotError } from '../../core/errors.js';
import type { Source } from '../../core/ports/source.js';
import { buildTree, refuseEmpty } from './base-tree.js';
import { type Git, type GitResult, lineOf, reasonOf, recordsOf } from './git.js';
import { configEnvironment, type Setting } from './scratch.js';
import { userGit } from './user-repository.js';

export interface CloneOptions {
  url: string;
  /** A full name: `refs/heads/main`, `refs/pull/12/head`; or `HEAD`, for the default branch. */
  ref: string;
  /** This exact commit, in place of the ref's tip. */
  commit?: string;
  token?: string;
}

/** Gives up on a server that has sent nothing for two minutes. */
const STALL_LIMIT: Setting[] = [
  ['http.lowSpeedLimit', '1'],
  ['http.lowSpeedTime', '120'],
];

/** One commit of a remote repository, without its history. */
export function cloneSource(options: CloneOptions): Source {
  const branch = /^refs\/heads\/(.+)$/s.exec(options.ref)?.[1] ?? null;
  return async (signal) => {
    const tree = await buildTree(signal, async (scratch) => {
      const git = scratch.git(signal);
      await checkNames(git, options);
      const settings = [...STALL_LIMIT, ...(await operatorSettings(scratch.path, signal)), ...tokenSettings(options)];
      await fetchCommit(
        git.with({ ...configEnvironment(settings), GIT_ALLOW_PROTOCOL: protocolsFor(options) }),
        options,
      );

      const ids = lineOf(await git.run(['rev-parse', 'refs/base^{commit}', 'refs/base^{tree}']));
      const [commit = '', tree = ''] = ids.split('\n');
      return {
        origin: shownUrl(options),
        tree,
        commit,
        branch,
        description: `${branch ?? options.ref} at ${commit.slice(0, 7)}`,
      };
    });
    return refuseEmpty(tree, shownUrl(options));
  };
}

/** No redirect can lead to these two: they serve only for an address that the user gave in that form. */
const protocolsFor = ({ url }: CloneOptions) => (/^(ssh:|git[:@])/.test(url) ? 'ssh:git' : 'https:http:file');

/** Either name goes into a refspec, where `:` and `*` would mean something else. */
async function checkNames(git: Git, { ref, commit }: CloneOptions): Promise<void> {
  const isValid =
    commit === undefined
      ? ref === 'HEAD' || (ref.startsWith('refs/') && (await git.attempt(['check-ref-format', ref])).ok)
      : /^[0-9a-f]{40}$/i.test(commit);
  if (isValid) return;
  throw new PatchPilotError(
    'source_failed',
    `"${commit ?? ref}" is not the full name of a ${commit === undefined ? 'ref' : 'commit'}.`,
    'Name a branch that git accepts, or a commit by all 40 digits of its hash.',
  );
}

/** The proxy and certificate settings are all that a clone takes from the operator's git configuration. */
async function operatorSettings(scratchPath: string, signal: AbortSignal): Promise<Setting[]> {
  const git = userGit(scratchPath, signal).with({ GIT_DIR: scratchPath });
  const { stdout } = await git.attempt(['config', '-z', '--get-regexp', '^http\\.(.+\\.)?(proxy|ssl|schannel)[a-z]*$']);
  return recordsOf(stdout).map((record) => {
    const [key = '', value = 'true'] = record.split('\n');
    // The fetch runs with another home folder.
    return [key, value.replace(/^~(?=\/)/, () => homedir())];
  });
}

function tokenSettings({ url, token }: CloneOptions): Setting[] {
  if (!token) return [];
  return [
    [`http.${url}.extraHeader`, `Authorization: Basic ${basicCredentials(token)}`],
    // After a redirect, git would send the header to the new host.
    ['http.followRedirects', 'false'],
  ];
}

const basicCredentials = (token: string) => Buffer.from(`x-access-token:${token}`).toString('base64');

async function fetchCommit(git: Git, options: CloneOptions): Promise<void> {
  const { url, ref, commit } = options;
  const flags = ['--quiet', '--depth=1', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--keep'];
  const result = await git.attempt(['fetch', ...flags, '--', url, `${commit ?? ref}:refs/base`]);
  if (result.ok) return;

  const isMissing = /couldn't find remote ref|no such remote ref|not our ref|unadvertised object/.test(result.stderr);
  if (!isMissing) throw fetchFailed(result, options);
  const refs = await git.attempt(['ls-remote', '--', url]);
  if (refs.ok && refs.stdout.length === 0) {
    throw new PatchPilotError('repository_empty', `${shownUrl(options)} has no commits.`, 'Push the code first.');
  }
  throw new PatchPilotError(
    'source_failed',
    `${shownUrl(options)} has no ${commit ? `commit ${commit}` : ref}.`,
    'Check the name. If it was deleted or overwritten, start again from a branch that exists.',
  );
}

function fetchFailed(result: GitResult, options: CloneOptions): PatchPilotError {
  const { token } = options;
  // Git repeats what the server says, and a server may repeat what it was sent.
  const secrets = token ? [basicCredentials(token), Buffer.from(token).toString('base64'), token] : [];
  const stderr = secrets.reduce((text, secret) => text.replaceAll(secret, '[redacted]'), result.stderr);
  const wantsCredentials = /could not read Username|Authentication failed/.test(stderr);
  const refusal = token ? 'the server refused the token' : 'the server asks for a token';
  return new PatchPilotError(
    'source_failed',
    `Could not fetch ${shownUrl(options)}: ${wantsCredentials ? refusal : reasonOf({ stderr })}.`,
    wantsCredentials
      ? "Check that the repository exists, and that the token is current and may read the repository's contents."
      : 'Check the address, the access to the repository, and the proxy and certificate settings; then try again.',
  );
}

const shownUrl = ({ url }: CloneOptions) => url.replace(/\/\/[^/]*@/, '//');
