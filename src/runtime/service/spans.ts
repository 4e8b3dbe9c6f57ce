import { type Attributes, ROOT_CONTEXT, type Span, SpanStatusCode, type Tracer, trace } from '@opentelemetry/api';
import type { RunEvent } from '../../core/events.js';

export interface RunSpans {
  onEvent(event: RunEvent): void;
  /** Also when the run was only suspended: each stretch of a run is a trace of its own. */
  end(): void;
}

interface Subject {
  run: string;
  /** GitHub's id of it. Its name may be private. */
  repository: number;
  issue: number;
  goal: string;
}

/**
 * Turns a run's events into spans: the run, its steps, and their model calls and commands. An attribute is a number
 * or a word of PatchPilot's own, and never a text that a repository, a person or a model wrote.
 */
export function runSpans(tracer: Tracer | undefined, { run, repository, issue, goal }: Subject): RunSpans {
  if (!tracer) return { onEvent() {}, end() {} };
  const start = (name: string, parent: Span | null, startTime: Date, attributes: Attributes = {}) =>
    tracer.startSpan(name, { startTime, attributes }, parent ? trace.setSpan(ROOT_CONTEXT, parent) : ROOT_CONTEXT);

  let lastEventAt = new Date();
  let step: Span | null = null;
  const whole = start('run', null, lastEventAt, {
    'patchpilot.run.id': run,
    'patchpilot.run.goal': goal,
    'patchpilot.repository.id': repository,
    'patchpilot.issue.number': issue,
  });

  function record(event: RunEvent, at: Date): void {
    if (event.type === 'step_started') {
      step?.end(at);
      step = start(`step ${event.step}`, whole, at);
    } else if (event.type === 'command_ran') {
      start('command', step ?? whole, new Date(at.getTime() - event.durationMs), {
        'patchpilot.command.purpose': event.purpose,
        'patchpilot.command.timed_out': event.exitCode === null,
        'process.exit.code': event.exitCode ?? undefined,
      }).end(at);
    } else if (event.type === 'message_added' && event.message.role === 'assistant') {
      // What the model is asked is logged just before the call.
      start('model call', step ?? whole, lastEventAt, {
        'patchpilot.conversation': event.conversation,
        'patchpilot.reply.ending': event.message.reply.ending,
        'gen_ai.usage.input_tokens': event.message.reply.usage.inputTokens,
        'gen_ai.usage.output_tokens': event.message.reply.usage.outputTokens,
      }).end(at);
    } else if (event.type === 'candidate_judged') {
      step?.setAttribute('patchpilot.verdict', event.verdict.verdict);
    } else if (event.type === 'run_ended') {
      whole.setAttribute('patchpilot.run.outcome', event.outcome);
      if (event.outcome === 'error') whole.setStatus({ code: SpanStatusCode.ERROR });
    }
  }

  return {
    onEvent(event) {
      const at = new Date(event.at);
      record(event, at);
      lastEventAt = at;
    },
    end() {
      const at = new Date();
      step?.end(at);
      whole.end(at);
    },
  };
}
