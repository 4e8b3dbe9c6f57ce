import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { siteOf } from '../../adapters/github/site.js';
import { inheritance } from '../../core/findings.js';
import { issueFromText } from '../../core/issue-text.js';
import type { RunState } from '../../core/run-state.js';
import { threadAddress } from '../github/github-address.js';
import { asMigration, equippedToMigrate, migrationIssue } from '../migration/migration.js';
import type { AskedMigration } from '../migration/migration-request.js';
import type { Adapt } from '../runs/local-run.js';
import { findPlace } from '../runs/place.js';
import type { RunRequest } from '../runs/start-run.js';
import { readApiUrl } from '../settings/app-settings.js';
import type { Settings } from '../settings/settings.js';
import type { Examples } from './examples.js';
import { repositoryName, type Trace } from './traces.js';

interface OnRepository {
  repository: string;
  hint?: string | undefined;
  testCommand?: string | undefined;
}

interface MigrationOrder extends OnRepository, Pick<AskedMigration, 'vendor' | 'to' | 'urls' | 'adapter'> {
  kind: 'migration';
  cases?: string | undefined;
  audit?: string | undefined;
}

/** What the form asks for. */
export type Order =
  (OnRepository & { kind: 'issue'; issue: string }) | MigrationOrder | { kind: 'example'; example: string };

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
      : ({ goal: 'migrate', issue: migrationIssue(migrationIn(order)), adapt: migrating(order, settings) } as const);
  const repo = folderOrUrl(order.repository, cwd, settings);
  const place = await findPlace({ repo, issue: asked.issue, cwd }, settings.env);
  const { hint, testCommand: givenCheck } = order;
  const audit = order.kind === 'migration' ? order.audit : undefined;
  const auditFolder = audit && resolve(place.folder, typedPath(audit, settings));
  return { ...asked, place, repository: repositoryName(place), hint, givenCheck, auditFolder };
}

function migrationIn({ vendor, to, urls, adapter, cases }: MigrationOrder): AskedMigration {
  return { vendor, to, urls, adapter, cases: cases === undefined ? undefined : { path: cases } };
}

function migrating(order: MigrationOrder, settings: Settings): Adapt {
  return (work) => asMigration(work, migrationIn(order), settings);
}

/** No shell has seen what is typed into a form. */
function typedPath(typed: string, { env }: Settings): string {
  return typed.replace(/^(["'])(.+)\1$/s, '$2').replace(/^~(?=$|[\\/])/, () => env.HOME ?? homedir());
}

/** A folder of that name wins over `owner/name` on GitHub. */
function folderOrUrl(typed: string, cwd: string, settings: Settings): string {
  const text = typedPath(typed, settings);
  const isOnGitHub = /^\w[\w-]*\/[\w.-]+$/.test(text) && !existsSync(resolve(cwd, text));
  return isOnGitHub ? `${siteOf(readApiUrl(settings.env)).web.origin}/${text}` : text;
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
