import { relative, sep } from 'node:path';
import { cloneSource } from '../../adapters/git/clone.js';
import { folderSource, isTracked, type Overlay } from '../../adapters/git/folder.js';
import { undoUnfinishedSwaps } from '../../adapters/git/swap.js';
import { findRepository } from '../../adapters/git/user-repository.js';
import { PatchPilotError } from '../../core/errors.js';
import { isTreePath } from '../../core/paths.js';
import type { BaseTree, Source } from '../../core/ports/source.js';
import { redactSecrets } from '../../core/redact.js';
import type { Work } from '../../engine/run.js';
import { repositoryAt } from '../github/github-address.js';
import type { GitHub, WantedBase } from '../github/github-run.js';
import type { Services } from '../services.js';
import { readAudit } from './audit-folder.js';
import { withTree } from './changes.js';
import { type Attendant, type Delivery, HandOver } from './hand-over.js';
import type { RunPlan } from './run-plan.js';
import { runInTrace, type TracedRun } from './traced-run.js';

export interface LocalRun extends TracedRun {
  delivery: Delivery;
}

/** Changes what a new run is to do, as a migration does. A resume keeps what it puts in the task and the limits. */
export type Adapt = (work: Work) => Work | Promise<Work>;

/** The steps that a new run and a resumed one share, on behalf of one user. */
export class LocalRunner {
  private connection: Promise<GitHub> | undefined;

  constructor(
    private readonly services: Services,
    private readonly folder: string,
    private readonly attendant: Attendant,
  ) {}

  github(): Promise<GitHub> {
    const { env } = this.services.settings;
    this.connection ??= import('../github/github-run.js').then(({ openGitHub }) =>
      openGitHub(env, this.attendant.signal),
    );
    return this.connection;
  }

  /** Lends a copy of the code, which holds neither the audit nor an earlier patch file, and the audit. */
  async withBase(
    plan: RunPlan,
    wanted: WantedBase,
    use: (tree: BaseTree, audit: Pick<Work, 'audit'> & { auditHash: string | null }) => Promise<LocalRun>,
  ): Promise<LocalRun> {
    const { folder, attendant } = this;
    const mayWrite = plan.hasFolder && (attendant.hasApproved || attendant.approve);
    if (mayWrite && undoUnfinishedSwaps(folder)) {
      attendant.tell?.('An earlier run died while it was writing its fix. Your files are back as they were before.');
    }
    if (plan.commits) await requireRepository(plan.hasFolder ? folder : null);
    const { hidden, audit, auditHash } = await readAudit(plan.auditFolder, folder, attendant.signal);
    const source = plan.cloneUrl
      ? await this.cloneOf(plan.cloneUrl, wanted)
      : folderSource(folder, [...hidden, ...(await withoutOutputs(folder, plan))]);
    return withTree(source, attendant.signal, (tree) => {
      if (plan.hasFolder && hidden.some(({ path }) => tree.entries.has(path))) {
        const message = `The audit folder ${plan.auditFolder} is on GitHub, where the model would find it.`;
        throw new PatchPilotError('usage', message, 'Keep the hidden tests elsewhere, or pass --no-pr.');
      }
      return use(tree, { audit: audit && (plan.hasFolder ? audit : { ...audit, folder: null }), auditHash });
    });
  }

  async run(trace: string, plan: RunPlan, work: Work): Promise<LocalRun> {
    const { services, attendant } = this;
    const github = plan.pullRequestFor ? await this.github() : await this.connection;
    const onError = (err: unknown) => services.log.warn({ err }, 'GitHub refused part of the pull request.');
    const remote = plan.pullRequestFor ? github?.publisher(plan.pullRequestFor, work.tree, onError) : undefined;
    const handOver = new HandOver(this.folder, plan, attendant);
    // A token from `gh` is in none of the settings.
    const hideToken = redactSecrets([github?.token]);
    const run = await runInTrace(
      { ...services, redact: (text) => hideToken(services.redact(text)) },
      trace,
      { ...work, publisher: handOver.publisher(remote), approveEdit: attendant.approveEdit },
      attendant,
    );

    const { ending } = run.state;
    if (ending.outcome === 'reproduced' && ending.patch) await handOver.present(ending.patch);
    return { ...run, delivery: handOver.delivery };
  }

  private async cloneOf(url: string, wanted: WantedBase): Promise<Source> {
    const repository = repositoryAt(url, this.services.settings.env);
    if (repository) return (await this.github()).sourceOf(repository, wanted);
    const ref = wanted.branch ? `refs/heads/${wanted.branch}` : 'HEAD';
    return cloneSource({ url, ref, commit: wanted.commit ?? undefined });
  }
}

async function requireRepository(folder: string | null): Promise<void> {
  if (folder && (await findRepository(folder))) return;
  const problem = folder ? `${folder} is not in a git repository` : 'The run works on a clone that is not kept';
  throw new PatchPilotError('usage', `${problem}, so nothing can be committed.`, 'Leave out --commit.');
}

/** A run that has saved its patch or its export in the folder has not thereby changed its own base. */
async function withoutOutputs(folder: string, { patchFile, exportFile }: RunPlan): Promise<Overlay> {
  const paths: string[] = [];
  for (const file of [patchFile, exportFile].filter((file) => file !== undefined)) {
    const path = relative(folder, file).replaceAll(sep, '/');
    if (isTreePath(path) && !(await isTracked(file))) paths.push(path);
  }
  return paths.map((path) => ({ path, after: null }));
}
