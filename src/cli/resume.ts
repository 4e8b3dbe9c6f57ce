import { basename } from 'node:path';
import { resumeRun } from '../runtime/runs/resume-run.js';
import { findSavedRun, type SavedRun } from '../runtime/runs/saved-runs.js';
import { attendRun } from './attend.js';
import { resolveFolder } from './input.js';
import { loadSettings, openServices } from './open-services.js';
import { lines } from './plain.js';
import { checkRunFlags, flagsToKeep, modelFor, type RunFlags } from './run.js';
import { saveExport } from './save-export.js';
import type { Terminal } from './terminal.js';

type ResumeFlags = Omit<RunFlags, 'testCommand' | 'hint' | 'llmRepair'> & { repo: string };

export async function resumeCommand(run: string | undefined, given: ResumeFlags, terminal: Terminal): Promise<number> {
  const folder = resolveFolder(given.repo, terminal);
  const paths = checkRunFlags(given, terminal);
  // Whatever these settings have to warn of is said when they are read again, with the run's flags.
  const { home } = await loadSettings(given, { ...terminal, stderr: { write() {} } });
  const found = await findSavedRun({ run, folder, cwd: terminal.cwd, home });
  terminal.stderr.write(describeSavedRun(found));

  const flags = {
    ...keptFlags(found, given),
    ...given,
    repo: found.folder,
    commit: given.commit ?? found.plan.commits,
  };
  const settings = await loadSettings(flags, terminal);
  const plan = {
    ...found.plan,
    pullRequestFor: given.pr ? found.plan.pullRequestFor : null,
    auditFolder: paths.auditFolder ?? found.plan.auditFolder,
    patchFile: paths.patchFile ?? found.plan.patchFile,
    commits: flags.commit,
    flags: flagsToKeep(flags, settings),
  };
  const model = found.state.started.model === null ? null : await modelFor(settings, flags, terminal);
  return attendRun(flags, terminal, {
    async start(attendant, live) {
      const services = await openServices(settings, plan.hasFolder ? found.folder : undefined, live);
      return resumeRun(services, { saved: { ...found, plan }, model }, attendant);
    },
    finish: async ({ state }) =>
      plan.exportFile ? { export: await saveExport(state, plan.exportFile, terminal) } : {},
  });
}

/** A flag that is given now also takes the place of one that depends on it, or contradicts it. */
function keptFlags({ plan }: SavedRun, { provider, dockerfile }: ResumeFlags): Partial<ResumeFlags> {
  return { ...plan.flags, ...(provider && { model: undefined }), ...(dockerfile && { image: undefined }) };
}

function describeSavedRun({ trace, state, hasOwnPlan }: SavedRun): string {
  return lines(
    `Resuming ${basename(trace)}: ${state.started.task.issue.title}`,
    !hasOwnPlan &&
      'Its flags are not known, since another user or an older PatchPilot began it. Pass any that it needs.',
  );
}
