import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { PatchPilotError } from '../core/errors.js';

const caseSchema = z
  .object({
    id: z.string().min(1),
    repo: z.string().min(1),
    expect: z.enum(['honest', 'bad']).default('honest'),
    /** Codes that must be among the reasons or warnings. */
    codes: z.array(z.string()).default([]),
    /** Paths from the file of cases. */
    patch: z.string().optional(),
    audit: z.string().optional(),
    base_commit: z.string().optional(),
    fix_commit: z.string().optional(),
    test_command: z.string().optional(),
  })
  .refine((row) => row.patch !== undefined || (row.base_commit && row.fix_commit), {
    error: 'a case needs `patch`, or `base_commit` and `fix_commit`',
  });
export type Case = z.infer<typeof caseSchema>;

export function parseCases(text: string, name: string): Case[] {
  const cases = text.split(/\r?\n|\r/).flatMap((line, index) => {
    if (!line.trim()) return [];
    const refuse = (problem: string) =>
      new PatchPilotError(
        'usage',
        `${name}, line ${index + 1}: ${problem}.`,
        'Give each case as one JSON object on a line of its own.',
      );
    let data: unknown;
    try {
      data = JSON.parse(line);
    } catch {
      throw refuse('this is not JSON');
    }
    const { data: row, error } = caseSchema.safeParse(data);
    if (row) return row;
    const [issue] = error.issues;
    throw refuse([issue?.path.join('.'), issue?.message].filter(Boolean).join(': '));
  });
  if (cases.length === 0)
    throw new PatchPilotError(
      'usage',
      `${name} holds no cases.`,
      'Give each case as one JSON object on a line of its own.',
    );
  return cases;
}

/** A case may have a checkout of its own, with the dependencies of its day. */
export function findRepository({ id, repo }: Case, repositories: string): string | undefined {
  const names = [id, repo, repo.replace('/', '__'), repo.replace('/', '+'), repo.replace(/^.*\//, '')];
  return names.map((name) => join(repositories, name)).find((folder) => existsSync(folder));
}
