import { renderDiff } from '../../core/diff.js';
import type { BaseTree } from '../../core/ports/source.js';
import type { Task } from '../../core/task.js';
import { linksIn } from '../../research/links.js';
import { casesAt, readMigration } from '../migration/migration-request.js';
import { docsFor } from '../migration/research.js';
import { parentOf, type RunContext } from './job-context.js';
import { parseMigrationWords } from './migration-words.js';

/** A migration, if that is asked for or is what a retry repeats. Throws `usage`. */
export async function asAsked(context: RunContext, tree: BaseTree, task: Task): Promise<Task> {
  const { job, settings } = context;
  if (job.trigger.kind === 'migrate') {
    const asked = parseMigrationWords(task.hint ?? '', task.issue, docsFor(settings).sites);
    return {
      ...task,
      goal: 'migrate',
      migration: await readMigration(asked, tree),
      givenCheck: asked.testCommand ?? null,
    };
  }
  const parent = job.trigger.kind === 'retry' ? await parentOf(context, await job.history()) : null;
  const { migration, givenCheck = null, hint } = parent?.started.task ?? {};
  if (!migration) return task;
  // The links in the first request are still leads, and the cases are those of this base.
  const urls = [...migration.urls, ...linksIn(hint ?? '')];
  const contract = migration.contract?.file
    ? { ...migration.contract, cases: await casesAt(migration.contract.file, tree) }
    : migration.contract;
  return { ...task, goal: 'migrate', migration: { subject: migration.subject, urls, contract }, givenCheck };
}

/** A revision is held to the terms of the migration that opened the pull request. */
export async function inheritedTerms(context: RunContext, tree: BaseTree): Promise<Partial<Task>> {
  const parent = await parentOf(context, await context.job.history());
  const { migration, givenCheck, base } = parent?.started.task ?? {};
  if (!parent || !migration) return {};
  const { upgrade } = parent;
  // The pull request may have been moved to a base whose manifests are others.
  const isSameBase = base?.tree === tree.base.tree;
  const patch =
    upgrade && (isSameBase ? upgrade.patch : await tree.applyDiff(renderDiff(upgrade.patch)).catch(() => null));
  return { migration: { ...migration, upgrade: upgrade && patch ? { ...upgrade, patch } : undefined }, givenCheck };
}
