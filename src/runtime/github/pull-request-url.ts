import { userClient } from '../../adapters/github/user-client.js';
import { PatchPilotError } from '../../core/errors.js';
import { type Change, pullRequestChange } from '../runs/changes.js';
import type { Environment } from '../settings/environment.js';
import { threadAddress } from './github-address.js';
import { githubUser } from './github-user.js';

/** The pull request at a URL or at `owner/repo#N`, and the user's way to its repository. */
export async function pullRequestAt(text: string, env: Environment, signal: AbortSignal) {
  const address = threadAddress(text, 'pull', env);
  if (!address) {
    throw new PatchPilotError(
      'usage',
      `${text} is not the address of a pull request.`,
      'It should end like /OWNER/REPO/pull/12. For a file, use --patch.',
    );
  }
  const user = await githubUser(env, signal);
  return { user, client: userClient(user, address, signal), number: address.number };
}

export async function changeAtUrl(text: string, env: Environment, signal: AbortSignal): Promise<Change> {
  const { client, number } = await pullRequestAt(text, env, signal);
  return pullRequestChange(client, number);
}
