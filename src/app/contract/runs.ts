import { z } from 'zod';
import { OUTCOMES } from '../../core/events.js';

export const outcomeSchema = z.enum(OUTCOMES);

/** `interrupted`: it has no outcome, and nothing is working on it. */
export const statusSchema = z.enum(['queued', 'running', 'interrupted', ...OUTCOMES]).meta({ id: 'Status' });
export type Status = z.infer<typeof statusSchema>;

export const runSummarySchema = z
  .object({
    id: z.string(),
    origin: z.enum(['app', 'web', 'cli']),
    goal: z.string().describe('fix, reproduce, verify, revise or migrate.'),
    title: z.string(),
    repository: z.string().describe("owner/name, a folder, or an example's name."),
    issueNumber: z.int().nullable(),
    status: statusSchema,
    startedAt: z.iso.datetime(),
    durationMs: z.number().nullable().describe('Null until it has an outcome.'),
    costUsd: z.number().nullable().describe('Null if the price of the model is not known.'),
    pullRequest: z
      .object({ number: z.int(), url: z.string(), state: z.enum(['open', 'merged', 'closed']).nullable() })
      .nullable(),
  })
  .meta({ id: 'RunSummary' });
export type RunSummary = z.infer<typeof runSummarySchema>;

const wholeNumber = (least: number, most: number, usual: number) =>
  z.coerce.number().int().min(least).max(most).default(usual);

export const runQuerySchema = z.object({
  status: statusSchema.optional(),
  repository: z.string().max(4096).optional(),
  text: z.string().max(200).optional().describe('Each word must begin a word of the title or the repository.'),
  cursor: z.string().max(400).optional().describe('`next` of the page before.'),
  limit: wholeNumber(1, 100, 25),
});

export const runPageSchema = z.object({
  runs: z.array(runSummarySchema).describe('Newest first.'),
  next: z.string().nullable(),
});
export type RunPage = z.infer<typeof runPageSchema>;

export const statsQuerySchema = z.object({
  days: wholeNumber(1, 366, 30),
  repository: runQuerySchema.shape.repository,
});

export const statsSchema = z.object({
  days: z
    .array(
      z.object({
        day: z.iso.date().describe('In UTC. A run counts on the day on which it started, and so does its merge.'),
        outcomes: z.partialRecord(outcomeSchema, z.int()),
        merged: z.int(),
        costUsd: z.number(),
      }),
    )
    .describe('Every day up to today, oldest first.'),
  repositories: z.array(z.string()).describe('Those that have runs, whatever the filter. At most 500.'),
});
export type Stats = z.infer<typeof statsSchema>;

export const logQuerySchema = z.object({
  after: wholeNumber(0, 2 ** 31 - 1, 0).describe('A `seq`.'),
  kind: z.enum(['command']).optional(),
  limit: wholeNumber(1, 500, 100),
});

export const streamQuerySchema = logQuerySchema.pick({ after: true });

export const logEntrySchema = z
  .object({
    seq: z.int(),
    at: z.string(),
    step: z.string().nullable(),
    kind: z.enum(['step', 'command', 'model', 'tool', 'note']),
    text: z.string().describe('One line: the command, or what happened.'),
    command: z.object({ purpose: z.string(), exitCode: z.int().nullable(), durationMs: z.number() }).nullable(),
    hasOutput: z.boolean(),
  })
  .meta({ id: 'LogEntry' });
export type LogEntry = z.infer<typeof logEntrySchema>;

export const logPageSchema = z.object({
  entries: z.array(logEntrySchema).describe('Oldest first.'),
  next: z.int().nullable().describe('The `after` of the next page.'),
});
export type LogPage = z.infer<typeof logPageSchema>;

export const logOutputSchema = z.object({ text: z.string().describe('The whole command.'), output: z.string() });
export type LogOutput = z.infer<typeof logOutputSchema>;
