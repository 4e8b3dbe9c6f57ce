import { afterEach } from '@jest/globals';
import { repositoryClient } from '../../../src/adapters/github/client.js';
import type { GitHub, GitHubOptions, Repository, RepositoryOptions } from '../../support/github/index.js';
import { startGitHub } from '../../support/github/index.js';

const running: GitHub[] = [];
afterEach(() => Promise.all(running.splice(0).map((github) => github.stop())));

export const referenceTo = ({ id, owner, name, installationId }: Repository) => ({ id, owner, name, installationId });

/** A stand-in with one repository, and the App's client for it. */
export async function connect(options: GitHubOptions & RepositoryOptions = {}) {
  const github = await startGitHub(options);
  running.push(github);
  const repo = await github.createRepository({ files: { 'a.txt': 'a\n' }, ...options });
  const app = { appId: github.app.id, privateKey: github.app.privateKey, apiUrl: github.url };
  const stopping = new AbortController();
  return { github, repo, app, stopping, client: repositoryClient(app, referenceTo(repo), stopping.signal) };
}
