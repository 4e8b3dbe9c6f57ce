import { z } from 'zod';
import { bugClassSchema } from './bug-class.js';
import { neighbourhoodSchema, rankedFileSchema } from './code-map.js';
import { PatchPilotError } from './errors.js';
import { upgradeSchema } from './migration.js';
import { patchSchema } from './patch.js';
import { messageSchema } from './ports/model.js';
import { publicationSchema } from './ports/publisher.js';
import { researchSchema, subjectSchema } from './research.js';
import { responseSchema } from './revision.js';
import { searchResultSchema } from './search.js';
import { BUILD_CHOICES, candidateSchema, leadSchema, limitsSchema, taskSchema } from './task.js';
import { baselineSchema, commandResultSchema } from './test-run.js';
import { confidenceSchema, setupProblemSchema, verdictSchema } from './verdict.js';

/** Raise it with any change that an older reader could not take, and keep reading the older forms. So far, each only adds. */
export const EVENT_VERSION = 3;

export const STEPS = [
  'understand',
  'prepare',
  'explore',
  'reproduce',
  'research',
  'search',
  'plan',
  'execute',
  'verify',
  'submit',
] as const;
export type Step = (typeof STEPS)[number];

export const OUTCOMES = [
  'verified',
  'reproduced',
  'no_change',
  'not_reproduced',
  'unverified',
  'unresolved',
  'setup_failed',
  'cancelled',
  'error',
] as const;

const endingSchema = z.object({
  outcome: z.enum(OUTCOMES),
  /** Why the run ended so. */
  reason: z.string(),
  /** What would help. */
  remedy: z.string().optional(),
  questions: z.array(z.string()).optional(),
  /** What a command printed, where that is the reason. */
  output: z.string().optional(),
  /** The diff of an `unverified` outcome, or the test of a `reproduced` one. */
  patch: patchSchema.optional(),
  /** The answer to a review that needed no commit. */
  response: responseSchema.optional(),
});
export type Ending = z.infer<typeof endingSchema>;

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({
    version: z.literal([1, 2, EVENT_VERSION]),
    seq: z.int(),
    at: z.string(),
    type: z.literal(type),
    ...shape,
  });

const eventSchema = z.discriminatedUnion('type', [
  event('run_started', {
    run: z.string(),
    task: taskSchema,
    limits: limitsSchema,
    model: z.string().nullable(),
    sandbox: z.string(),
  }),
  event('step_started', { step: z.enum(STEPS) }),
  event('understood', { kind: z.enum(['testable', 'untestable']), leads: z.array(leadSchema) }),
  event('upgraded', { upgrade: upgradeSchema }),
  event('prepared', {
    image: z.object({ name: z.string(), id: z.string() }).nullable(),
    baseline: baselineSchema.nullable(),
    problem: setupProblemSchema.nullable(),
    /** The install failed, and the tests run without it. */
    installWarning: z.string().optional(),
    /** How the tests were set up, where that is not the toolchain's own choice. */
    setup: z
      .object({
        commands: z.array(z.string()).nullable(),
        build: z.enum(BUILD_CHOICES),
        /** The model found these commands and the baseline's, after the usual ones had failed. */
        isFound: z.boolean(),
      })
      .optional(),
  }),
  event('ranked', { files: z.array(rankedFileSchema) }),
  event('mapped', { neighbourhoods: z.array(neighbourhoodSchema) }),
  event('explored', { overview: z.string() }),
  event('command_ran', { purpose: z.string(), command: z.string(), ...commandResultSchema.shape }),
  event('message_added', {
    conversation: z.enum(['triage', 'setup', 'fixer', 'reviser', 'auditor', 'chooser', 'migrator']),
    model: z.string(),
    message: messageSchema,
  }),
  event('reproduced', {
    test: patchSchema,
    failing: z.array(z.string()),
    output: z.string(),
    /** Source changes that the agent had made by then; its next attempt starts from them. */
    draft: patchSchema,
    /** If nobody wrote it: the issue names these tests, gives an example with its result, or shows only a crash. */
    origin: z.enum(['named', 'example', 'crash']).optional(),
  }),
  event('free_tests_sought', {}),
  /** The agent holds that the issue comes from a vendor's change. */
  event('migration_found', { subject: subjectSchema }),
  event('researched', { research: researchSchema }),
  /** Of the code as it stands, where nothing more was asked for. */
  event('audited', verdictSchema.pick({ reasons: true, audit: true, cases: true, outputAfter: true }).shape),
  event('searched', searchResultSchema.shape),
  event('edit_chosen', {
    /** Among the search's finds; `null` if the model rejects them all. */
    index: z.int().nullable(),
    /** `null` if the model gave no answer. */
    reason: z.string().nullable(),
  }),
  event('test_withdrawn', { reason: z.string() }),
  event('attempt_started', { attempt: z.int() }),
  event('attempt_abandoned', { reason: z.string() }),
  event('candidate_proposed', { number: z.int(), candidate: candidateSchema }),
  event('second_opinion_written', { tests: patchSchema }),
  event('candidate_trimmed', { number: z.int(), patch: patchSchema, dropped: z.array(z.string()) }),
  event('candidate_judged', {
    number: z.int(),
    verdict: verdictSchema,
    confidence: confidenceSchema.nullable(),
    /** Of a verified candidate. */
    bugClass: bugClassSchema.optional(),
  }),
  event('candidate_chosen', { number: z.int() }),
  event('published', { publication: publicationSchema }),
  event('run_ended', endingSchema.shape),
  /** A person takes the run up again, whether or not it had ended. */
  event('run_resumed', {}),
]);

export type RunEvent = z.infer<typeof eventSchema>;
export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;
/** An event before the log gives it its version, number and time. */
export type NewEvent = { [Type in RunEvent['type']]: Omit<EventOf<Type>, 'version' | 'seq' | 'at'> }[RunEvent['type']];

/** One line of JSON, with file contents in base64. */
export function serializeEvent(runEvent: RunEvent): string {
  return JSON.stringify(z.encode(eventSchema, runEvent));
}

export function parseEvent(json: string): RunEvent {
  try {
    return eventSchema.parse(JSON.parse(json));
  } catch (cause) {
    throw new PatchPilotError(
      'store_failed',
      `A stored event is damaged, or newer than the format that this PatchPilot reads (version ${EVENT_VERSION}).`,
      'Upgrade PatchPilot, or restore its data from a backup.',
      { cause },
    );
  }
}
