import { z } from 'zod';
import { PatchPilotError } from '../../core/errors.js';
import { parseRows } from '../cases.js';

const NAME = String.raw`(?!\.\.?(?:/|$))[\w.-]+`;

/** Every other field is dropped here, so that no patch, hint or list of tests can reach a run. */
const instanceSchema = z
  .object({
    instance_id: z.string().regex(new RegExp(`^${NAME}$`), 'must be letters, digits, dots, dashes and underscores'),
    repo: z.string().regex(new RegExp(`^${NAME}/${NAME}$`), 'must be owner/name'),
    base_commit: z.string().regex(/^[0-9a-f]{7,40}$/i, 'must be the hash of a commit'),
    problem_statement: z.string().regex(/\S/, 'is empty'),
  })
  .transform((row) => ({
    id: row.instance_id,
    repo: row.repo,
    commit: row.base_commit,
    statement: row.problem_statement,
  }));
export type Instance = z.infer<typeof instanceSchema>;

/** JSON Lines, a JSON list, or one JSON object. */
export function parseInstances(text: string, name: string): Instance[] {
  let whole: unknown;
  try {
    whole = JSON.parse(text);
  } catch {
    if (!/^\s*\[/.test(text)) return parseRows(instanceSchema, text, name);
    throw new PatchPilotError(
      'usage',
      `${name} is not valid JSON.`,
      'Export the dataset again, as JSON or JSON Lines.',
    );
  }
  const lines = [whole].flat().map((row) => JSON.stringify(row));
  return parseRows(instanceSchema, lines.join('\n'), name, 'instance');
}
