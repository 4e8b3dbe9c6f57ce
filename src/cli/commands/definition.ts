import type { Terminal } from '../terminal.js';

// Definitions are loaded for every command line, `--help` included, so they import types and one another only.

export interface OptionDefinition {
  /** As in `-y, --yes`, `--repo <dir>` or `--no-pr`. */
  flags: string;
  description: string;
  default?: string;
  /** Its values are gathered into a list. */
  isRepeatable?: boolean;
}

export interface Example {
  /** As typed in a shell. A test parses each. */
  command: string;
  description: string;
}

export interface Failure {
  code: string;
  message: string;
  remedy: string;
}

/** What was typed. The parser gives it its shape at run time, so each action states the types that it expects. */
interface Invocation {
  argument: never;
  flags: never;
  terminal: Terminal;
}

interface Described {
  name: string;
  aliases?: readonly string[];
  /** One line, for lists of commands. */
  summary: string;
  /** Sentences for the command's own help, and for the reference. */
  details?: string;
  examples: readonly Example[];
}

export interface ActionDefinition extends Described {
  /** As in `<file>`, `[url]` or `[issue...]`. */
  argument?: { syntax: string; description: string };
  options?: readonly OptionDefinition[];
  /** The fields that `--json` promises, for a command that ended before it had a result. */
  emptyResult?(failure: Failure): object;
  /** Imports the command's code, runs it, and gives the exit status. */
  action(invocation: Invocation): Promise<number>;
}

interface ParentDefinition extends Described {
  subcommands: readonly ActionDefinition[];
}

export type CommandDefinition = ActionDefinition | ParentDefinition;
