import type { AgentContext, Conclusion } from '../hand-in.js';
import { editFiles, installDependencies, runCommand, writeFile } from './change.js';
import { listFiles, readFile, search } from './look.js';
import { giveUp, submitFix, submitTest, submitUntestable, withdrawTest } from './submit.js';
import type { Tool } from './tool.js';

export const WORKSPACE_TOOLS = [listFiles, readFile, search, editFiles, writeFile, runCommand, installDependencies];

/** One list for the whole conversation: providers refuse a history whose tools have changed, and lose their cache. */
export const AGENT_TOOLS: readonly Tool<AgentContext, Conclusion>[] = [
  ...WORKSPACE_TOOLS,
  submitTest,
  submitFix,
  withdrawTest,
  submitUntestable,
  giveUp,
];
