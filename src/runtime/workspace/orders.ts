import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { siteOf } from '../../adapters/github/site.js';
import { inheritance } from '../../core/findings.js';
import { issueFromText } from '../../core/issue-text.js';
import type { RunState } from '../../core/run-state.js';
import { readApiUrl } from '../app-settings.js';
import { threadAddress } from '../github-address.js';
import type { Adapt } from '../local-run.js';
import { asMigration, equippedToMigrate, migrationIssue } from '../migration.js';
import { findPlace } from '../place.js';
import type { Settings } from '../settings.js';
import type { RunRequest } from '../start-run.js';
import type { Examples } from './examples.js';
import { repositoryName, type Trace } from './traces.js';

interface OnRepository {
  repository: string;
  hint?: string | undefined;
  testCommand?: string | undefined;
}

/** What the form asks for. */
export type Order =
  | (OnRepository & { kind: 'issue'; issue: string })
  | (OnRepository & { kind: 'migration'; vendor: string; to: string; urls?: string[] | undefined })
  | { kind: 'example'; example: string };

export interface Assignment extends Omit<RunRequest, 'model'> {
  /** As the list shows it. */
  repository: string;
  /** One click on an example costs nothing. */
  needsNoModel?: boolean;
}

/** @param cwd where a relative path starts */
export async function assignmentOf(
  order: Order,
  { settings, examples, cwd }: { settings: Settings; examples: Examples; cwd: string },
): Promise<Assignment> {
  if (order.kind === 'example') {
    const { folder, ...example } = await examples.open(order.example);
    const repository = `examples/${order.example.toLowerCase()}`;
    return { ...example, place: { folder, cloneUrl: null }, repository, needsNoModel: true };
  }
  const asked =
    order.kind === 'issue'
      ? ({
          goal: 'fix',
          issue: threadAddress(order.issue, 'issues', settings.env) ?? issueFromText(order.issue),
        } as const)
      : ({ goal: 'migrate', issue: migrationIssue(order), adapt: migrating(order, settings) } as const);
  const repo = folderOrUrl(order.repository, cwd, settings);
  const place = await findPlace({ repo, issue: asked.issue, cwd }, settings.env);
  return { ...asked, place, repository: repositoryName(place), hint: order.hint, givenCheck: order.testCommand };
}

function migrating({ vendor, to, urls }: Extract<Order, { kind: 'migration' }>, settings: Settings): Adapt {
  return (work) => asMigration(work, { vendor, to, urls }, settings);
}

/** No shell has seen what is typed into a form. A folder of that name wins over `owner/name` on GitHub. */
function folderOrUrl(typed: string, cwd: string, { env }: Settings): string {
  const text = typed.replace(/^(["'])(.+)\1$/s, '$2').replace(/^~(?=$|[\\/])/, () => env.HOME ?? homedir());
  const isOnGitHub = /^\w[\w-]*\/[\w.-]+$/.test(text) && !existsSync(resolve(cwd, text));
  return isOnGitHub ? `${siteOf(readApiUrl(env)).web.origin}/${text}` : text;
}

/** The same task on the code as it is now. */
export function retryOf(trace: Trace & { folder: string }, hint: string | undefined, settings: Settings): Assignment {
  const { state, plan, folder, repository } = trace;
  const { goal, issue, givenCheck, migration } = state.started.task;
  return {
    goal,
    issue,
    hint,
    repository,
    place: { folder, cloneUrl: plan.cloneUrl },
    givenCheck: givenCheck ?? undefined,
    auditFolder: plan.auditFolder,
    needsNoModel: migration?.example !== undefined,
    adapt: following(state, settings),
  };
}

/** Gives a run what the one before it found. */
export function following(parent: RunState, settings: Settings): Adapt {
  const { goal, migration } = parent.started.task;
  return (work) => {
    const next = { ...work, task: { ...work.task, ...inheritance(parent), migration } };
    return goal === 'migrate' ? equippedToMigrate(next, settings) : next;
  };
}
