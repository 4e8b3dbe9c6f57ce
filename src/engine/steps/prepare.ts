import { findSetup, type SetupCommands } from '../../agent/setup-helper.js';
import { hasCode } from '../../core/errors.js';
import type { Preparation } from '../../verify/baseline.js';
import { conversationOf } from '../conversation.js';
import type { Run } from '../run.js';
import { withWorkspace } from '../workspace.js';
import { recordRanking } from './mapping.js';
import { prepareMigration } from './prepare-migration.js';

/** Installs, runs the suite once, and ranks the files. Where that fails, a model gets a bounded try at commands that work. */
export async function prepare(run: Run): Promise<undefined> {
  const { setupCommands, build } = run.setup.settings;
  // The worker maps the code while the sandbox is busy. Whoever asks for the map hears of a failure.
  if (run.state.started.task.goal !== 'verify') run.codeMap().catch(() => {});
  const { goal, migration } = run.state.started.task;
  const usual = await (migration && goal === 'migrate' ? prepareMigration(run, migration.subject) : run.lab.prepare());
  await recordRanking(run);
  const found = !migration && isWorthAsking(run, usual) ? await askModel(run, usual) : null;
  const commands = found?.commands.setup ?? (setupCommands && [...setupCommands]);
  const setup = commands || build !== 'auto' ? { commands, build, isFound: found !== null } : undefined;
  await run.record({ type: 'prepared', ...(found?.preparation ?? usual), setup });
}

function isWorthAsking({ state, setup }: Run, { problem }: Preparation): boolean {
  if (!problem || problem.code === 'timeout' || !setup.model || state.understood?.kind !== 'testable') return false;
  // An uncertain problem may be the very bug that a quoted diff mends.
  return problem.isCertain || state.understood.leads.length === 0;
}

async function askModel(run: Run, failed: Preparation) {
  async function replay({ setup, test }: SetupCommands): Promise<Preparation> {
    // A check that the user names is the point of the run.
    const lab = run.labWith({ setup, test: run.state.started.task.givenCheck ?? test });
    return lab.prepare().finally(() => lab.dispose());
  }
  try {
    return await withWorkspace(run, [], (workspace) =>
      findSetup(conversationOf(run, 'setup'), run.setup.tree, failed, { workspace, replay }),
    );
  } catch (error) {
    if (!hasCode(error, 'model_failed')) throw error;
    // The set-up's own failure is what the user has to hear about.
    run.setup.onError(error);
    return null;
  }
}
