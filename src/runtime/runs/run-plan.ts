import { createHmac, randomBytes } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { PatchPilotError } from '../../core/errors.js';

const PLAN_FILE = 'run.json';
const PLAN_VERSION = 1;
const KEY_FILE = 'resume.key';

const planSchema = z.object({
  /** Where the base is fetched; `null` if it is the folder that holds the trace. */
  cloneUrl: z.string().nullable(),
  /** Whether that folder is the project's, so that a fix may be written to it. */
  hasFolder: z.boolean(),
  /** The issue that gets a pull request. */
  pullRequestFor: z.object({ apiUrl: z.string(), owner: z.string(), repo: z.string(), number: z.int() }).nullable(),
  auditFolder: z.string().optional(),
  patchFile: z.string().optional(),
  exportFile: z.string().optional(),
  commits: z.boolean().optional(),
  /** The front end's own choices, which it gets back when it resumes the run. */
  flags: z.record(z.string(), z.union([z.string(), z.boolean(), z.array(z.string())]).optional()).optional(),
});

/** What a resume needs to know of a run, beyond its events. It holds no secret. */
export type RunPlan = z.infer<typeof planSchema>;

/** That of a run from before plans were kept. */
export const PLAIN_PLAN: RunPlan = { cloneUrl: null, hasFolder: true, pullRequestFor: null };

const fileSchema = z.object({ version: z.int(), plan: z.unknown(), signature: z.string().nullable() });

/**
 * A trace lies in the project's folder, so a repository can bring its own. A plan may choose a sandbox and name files
 * to write, and so it is signed with a key that only this user has.
 */
export async function savePlan(trace: string, plan: RunPlan, home: string): Promise<void> {
  await mkdir(home, { recursive: true, mode: 0o700 })
    .then(() => writeFile(join(home, KEY_FILE), randomBytes(32), { flag: 'wx', mode: 0o600 }))
    // The key is there already, or the home cannot be written: then the plan goes unsigned.
    .catch(() => {});
  const file = { version: PLAN_VERSION, plan, signature: await sign(trace, plan, home) };
  await writeFile(join(trace, PLAN_FILE), `${JSON.stringify(file, null, 2)}\n`);
}

/** `null` if there is none, or none that this user's PatchPilot wrote. */
export async function readPlan(trace: string, home: string): Promise<RunPlan | null> {
  const file = await readFile(join(trace, PLAN_FILE), 'utf8')
    .then((text) => fileSchema.parse(JSON.parse(text)))
    .catch(() => null);
  if (file && file.version > PLAN_VERSION) {
    throw new PatchPilotError('store_failed', `A newer PatchPilot began the run in ${trace}.`, 'Upgrade PatchPilot.');
  }
  const isOurs = file?.signature && file.signature === (await sign(trace, file.plan, home));
  return isOurs ? planSchema.parse(file.plan) : null;
}

async function sign(trace: string, plan: unknown, home: string): Promise<string | null> {
  const key = await readFile(join(home, KEY_FILE)).catch(() => null);
  return (
    key &&
    createHmac('sha256', key)
      .update(JSON.stringify([basename(trace), plan]))
      .digest('hex')
  );
}
