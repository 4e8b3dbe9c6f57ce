import type { RunState } from '../../core/run-state.js';
import type { AgentContext, Conclusion } from '../hand-in.js';
import { editFiles, installDependencies, runCommand, writeFile } from './change.js';
import { listFiles, readFile, search } from './look.js';
import {
  giveUp,
  researchChange,
  submitCitedFix,
  submitFix,
  submitTest,
  submitUntestable,
  withdrawTest,
} from './submit.js';
import type { Tool } from './tool.js';

export const WORKSPACE_TOOLS = [listFiles, readFile, search, editFiles, writeFile, runCommand, installDependencies];

export const AGENT_TOOLS: readonly Tool<AgentContext, Conclusion>[] = [
  ...WORKSPACE_TOOLS,
  submitTest,
  submitFix,
  withdrawTest,
  submitUntestable,
  researchChange,
  giveUp,
];

/**
 * One list for the whole conversation: providers refuse a history whose tools have changed, and lose their cache. So a
 * migration that the agent finds gets a conversation of its own.
 */
export function toolsFor({ subject, started }: RunState): typeof AGENT_TOOLS {
  if (!subject) return AGENT_TOOLS;
  const forOwnTest = started.task.goal === 'migrate' ? [] : [submitTest, withdrawTest];
  return [...WORKSPACE_TOOLS, ...forOwnTest, submitCitedFix, giveUp];
}
