import { posix } from 'node:path';
import type { RepositoryClient } from '../../adapters/github/client.js';
import { hasCode } from '../../core/errors.js';
import type { BaseTree } from '../../core/ports/source.js';
import { readDocument } from '../../core/read-document.js';
import type { Conventions } from '../../core/task.js';

/** In GitHub's order of preference. */
const TEMPLATE_PLACES = ['.github/', '', 'docs/'];
const TEMPLATE_FILE = /^pull_request_template(\.(md|markdown|txt))?$/i;
const FILE_IN_TEMPLATE_FOLDER = /^pull_request_template\/[^/]+\.(md|markdown|txt)$/i;
const MAX_TEMPLATE_LENGTH = 20_000;
const COMMITS_ASKED_FOR = 60;
const MAX_COMMITS = 30;
const MAX_MESSAGE_LENGTH = 500;

/** How the repository likes its pull requests and commits. What GitHub will not tell is left out. */
export async function readConventions(client: RepositoryClient, tree: BaseTree): Promise<Conventions> {
  return { pullRequestTemplate: await readTemplate(tree), commitMessages: await readCommitMessages(client, tree) };
}

async function readTemplate(tree: BaseTree): Promise<string | null> {
  const paths = [...tree.entries.keys()];
  const find = (name: RegExp) =>
    TEMPLATE_PLACES.flatMap((place) =>
      paths.filter((path) => path.toLowerCase().startsWith(place) && name.test(path.slice(place.length))),
    );
  for (const path of [...find(TEMPLATE_FILE), ...suitedToAFix(find(FILE_IN_TEMPLATE_FOLDER))]) {
    const document = await readDocument(tree, path);
    if (document.kind === 'text' && document.text.length <= MAX_TEMPLATE_LENGTH) return document.text;
  }
  return null;
}

/** From a folder of templates, GitHub lets the author choose. */
function suitedToAFix(paths: readonly string[]): readonly string[] {
  if (paths.length === 1) return paths;
  const named = (name: RegExp) => paths.filter((path) => name.test(posix.basename(path)));
  return [...named(/bug|(?<![a-z])fix/i), ...named(/default|general|standard|pull.?request/i)];
}

async function readCommitMessages(client: RepositoryClient, { base }: BaseTree): Promise<string[]> {
  if (!base.commit) return [];
  const parameters = { ...client.at, sha: base.commit, per_page: COMMITS_ASKED_FOR };
  try {
    const { data } = await client.call('list recent commits', (octokit) => octokit.rest.repos.listCommits(parameters));
    return data
      .filter(({ parents }) => parents.length <= 1)
      .filter(({ author, commit }) => author?.type !== 'Bot' && !/\[bot\]|[- ]bot$/i.test(commit.author?.name ?? ''))
      .slice(0, MAX_COMMITS)
      .map(({ commit }) => commit.message.slice(0, MAX_MESSAGE_LENGTH).toWellFormed());
  } catch (error) {
    if (hasCode(error, 'github_failed')) return [];
    throw error;
  }
}
