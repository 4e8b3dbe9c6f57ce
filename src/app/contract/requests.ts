import { z } from 'zod';

const words = (most: number) => z.string().trim().min(1).max(most);
const repository = words(4096).describe("A folder on the server's machine, a git URL, or owner/name on GitHub.");
const issue = words(200_000);
const hint = words(10_000).optional();
const testCommand = words(4096).optional();

const visitorModelSchema = z
  .strictObject({ provider: words(50), model: words(200).optional(), apiKey: words(1000) })
  .describe("A visitor's own. The key is kept in memory, for this run only.");
export type VisitorModel = z.infer<typeof visitorModelSchema>;

export const newRunSchema = z
  .discriminatedUnion('kind', [
    z
      .strictObject({
        kind: z.literal('issue'),
        repository,
        issue: issue.describe('Words, or the URL of an issue on GitHub.'),
        hint,
        testCommand,
      })
      .describe('For the operator.'),
    z
      .strictObject({
        kind: z.literal('migration'),
        repository,
        vendor: words(200),
        to: words(200),
        urls: z.array(words(2000)).max(10).optional().describe("Pages of the vendor's documentation."),
        adapter: words(1000)
          .optional()
          .describe("FILE:FUNCTION, which `cases` call. Without both, the repository's tests serve."),
        cases: words(1000).optional().describe('A JSON file in the repository.'),
        audit: words(4096)
          .optional()
          .describe("Hidden cases or tests on the server's machine, from the repository's folder."),
        hint,
        testCommand,
      })
      .refine(({ adapter, cases }) => !adapter === !cases, 'An adapter and its cases go together')
      .describe('For the operator.'),
    z.strictObject({ kind: z.literal('example'), example: words(100), model: visitorModelSchema.optional() }),
    z
      .strictObject({
        kind: z.literal('files'),
        files: z.array(z.strictObject({ path: words(200), content: z.string() })).min(1),
        issue,
        model: visitorModelSchema,
      })
      .describe('For a visitor.'),
  ])
  .meta({ id: 'NewRun' });
export type NewRun = z.infer<typeof newRunSchema>;

export const retrySchema = z.strictObject({ hint, model: visitorModelSchema.optional() });
export type Retry = z.infer<typeof retrySchema>;

export const runIdSchema = z.object({ id: z.string().describe('Of the run to watch.') });
export type RunId = z.infer<typeof runIdSchema>;
