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
    patch: z.string().min(1).optional(),
    audit: z.string().min(1).optional(),
    base_commit: z.string().optional(),
    fix_commit: z.string().optional(),
    test_command: z.string().trim().min(1).optional(),
  })
  .refine((row) => row.patch !== undefined || (row.base_commit && row.fix_commit), {
    error: 'a case needs `patch`, or `base_commit` and `fix_commit`',
  });
export type Case = z.infer<typeof caseSchema>;

const REMEDY = 'Give each case as one JSON object on a line of its own.';

export const parseCases = (text: string, name: string) => parseRows(caseSchema, text, name);

/** The cases in a JSON Lines file. */
export function parseRows<Row extends { id: string }>(
  schema: z.ZodType<Row>,
  text: string,
  name: string,
  unit = 'line',
): Row[] {
  const cases = new Map<string, Row>();
  for (const [index, line] of text.split(/\r?\n|\r/).entries()) {
    if (!line.trim()) continue;
    const refuse = (problem: string, remedy = REMEDY) =>
      new PatchPilotError('usage', `${name}, ${unit} ${index + 1}: ${problem}.`, remedy);
    let data: unknown;
    try {
      // Tables are exported with `null` for an empty cell.
      data = JSON.parse(line, (_key, value) => value ?? undefined);
    } catch {
      throw refuse('this is not JSON');
    }
    const { data: row, error } = schema.safeParse(data);
    if (error) throw refuse([error.issues[0]?.path.join('.'), error.issues[0]?.message].filter(Boolean).join(': '));
    if (cases.has(row.id)) throw refuse(`an earlier case has the id ${row.id}`, 'Give each case its own id.');
    cases.set(row.id, row);
  }
  if (cases.size === 0) throw new PatchPilotError('usage', `${name} holds no cases.`, REMEDY);
  return [...cases.values()];
}

/** A case may have a checkout of its own, with the dependencies of its day. */
export function findRepository({ id, repo }: Pick<Case, 'id' | 'repo'>, repositories: string): string | undefined {
  const names = [id, repo, repo.replace('/', '__'), repo.replace('/', '+'), repo.replace(/^.*\//, '')];
  return names.map((name) => join(repositories, name)).find((folder) => existsSync(folder));
}
