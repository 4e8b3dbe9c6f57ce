import { z } from 'zod';
import { runSummarySchema } from './runs.js';

const codedSchema = z.object({ code: z.string(), message: z.string() });
const fateSchema = z.enum(['passed', 'failed', 'skipped', 'absent', 'mixed']);
const tallySchema = z.object({ passed: z.int(), of: z.int() });

const changeSchema = z
  .object({
    diff: z.string().describe('A unified diff for reading; a long one is cut in the middle.'),
    files: z.array(z.object({ path: z.string(), added: z.int(), removed: z.int() })),
  })
  .meta({ id: 'Change' });
export type Change = z.infer<typeof changeSchema>;

const proofSchema = z.object({
  verdict: z.enum(['verified', 'rejected', 'inconclusive']),
  reasons: z.array(codedSchema).describe('What refutes it.'),
  warnings: z.array(codedSchema.extend({ isSuspicion: z.boolean() })),
  tests: z
    .array(z.object({ test: z.string(), baseline: fateSchema, before: fateSchema, after: fateSchema }))
    .describe('Those that changed come first. At most 200.'),
  testCount: z.int(),
  cases: z
    .array(
      z.object({
        name: z.string(),
        kind: z.enum(['protected', 'audit']),
        passed: z.boolean(),
        failure: z.string().nullable(),
      }),
    )
    .describe("A migration's. Those that failed come first. At most 200."),
  outputBefore: z.string(),
  outputAfter: z.string(),
  audit: tallySchema.nullable(),
  secondOpinion: tallySchema.nullable(),
  mutants: z.object({ made: z.int(), tried: z.int(), survived: z.int() }).nullable(),
  confidence: z.object({ score: z.number(), reasons: z.array(z.string()) }).nullable(),
});
export type Proof = z.infer<typeof proofSchema>;

const candidateSchema = z.object({
  number: z.int(),
  source: z.string().describe('issue, earlier_run, given, search, model or bundled.'),
  summary: z.string(),
  change: changeSchema,
  isChosen: z.boolean(),
  bugClass: z.string().nullable(),
  citations: z.array(z.object({ url: z.string(), quote: z.string() })),
  proof: proofSchema.nullable().describe('Null until it has been judged.'),
});
export type CandidateView = z.infer<typeof candidateSchema>;

const migrationSchema = z.object({
  vendor: z.string(),
  to: z.string().nullable(),
  sources: z.array(
    z.object({
      url: z.string(),
      title: z.string(),
      isBundled: z.boolean().describe('It came with an example, and was not fetched.'),
    }),
  ),
});

export const runViewSchema = runSummarySchema
  .extend({
    headline: z.string().describe('The outcome in words, or what the run is doing.'),
    lastSeq: z.int().describe('The view holds the log up to here.'),
    commandCount: z.int(),
    actions: z.array(z.enum(['stop', 'retry', 'resume', 'patch', 'export'])).describe('What is possible now.'),
    issue: z.object({ body: z.string(), url: z.string().nullable() }),
    hint: z.string().nullable(),
    parentRun: z.string().nullable(),
    base: z.string().nullable(),
    model: z.string().nullable(),
    sandbox: z.string().nullable(),
    testCommand: z.string().nullable(),
    usage: z.object({ calls: z.int(), inputTokens: z.number(), outputTokens: z.number() }),
    steps: z.array(
      z.object({
        step: z.string(),
        label: z.string(),
        startedAt: z.string(),
        durationMs: z.number().nullable().describe('Null while it lasts.'),
      }),
    ),
    ending: z
      .object({
        reason: z.string(),
        remedy: z.string().nullable(),
        questions: z.array(z.string()),
        output: z.string().nullable(),
        change: changeSchema.nullable().describe('An unverified diff, or the test of a reproduction.'),
      })
      .nullable(),
    reproduction: z.object({ failing: z.array(z.string()), output: z.string(), change: changeSchema }).nullable(),
    earlierHypotheses: z.array(z.object({ summary: z.string(), diff: z.string(), reasons: z.array(codedSchema) })),
    candidates: z.array(candidateSchema),
    migration: migrationSchema.nullable(),
    map: z.object({
      files: z.array(
        z.object({
          path: z.string(),
          role: z.enum(['changed', 'suspected', 'test', 'neighbour']),
          why: z.string().nullable(),
        }),
      ),
      edges: z.array(z.object({ from: z.string(), to: z.string(), kind: z.enum(['imports', 'tests']) })),
    }),
  })
  .meta({ id: 'Run' });
export type RunView = z.infer<typeof runViewSchema>;
