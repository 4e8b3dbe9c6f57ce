import { readFileSync } from 'node:fs';
import { Command, Option } from 'commander';
import { assetUrl } from '../core/assets.js';
import type { ActionDefinition, CommandDefinition, Example, OptionDefinition } from './commands/definition.js';
import { COMMAND_GROUPS, FIRST_EXAMPLES } from './commands/index.js';
import type { Terminal } from './terminal.js';

export const USAGE_REMEDY = 'Add --help to see the usage.';

type Perform = (definition: ActionDefinition, argument: unknown, flags: unknown) => Promise<void>;

/** The parser of the command line, made from the definitions. It throws a `CommanderError` where it would exit. */
export function createProgram({ stdout, stderr }: Pick<Terminal, 'stdout' | 'stderr'>, perform: Perform): Command {
  const { version, description } = JSON.parse(readFileSync(assetUrl('../package.json'), 'utf8'));
  const program = new Command('patchpilot')
    .description(description)
    .version(version, undefined, 'print the version')
    .helpOption(undefined, 'show this help')
    .helpCommand(true)
    .exitOverride()
    .showHelpAfterError(USAGE_REMEDY)
    .configureOutput({ writeOut: (text) => stdout.write(text), writeErr: (text) => stderr.write(text) })
    .configureHelp({
      subcommandTerm: (command) => [command.name(), ...command.aliases()].join(', '),
      visibleCommands: ({ commands }) => [...commands],
    })
    .addHelpText('after', `${describeExamples(FIRST_EXAMPLES)}\n\nEach command has its own --help, with examples.`);
  for (const { title, commands } of COMMAND_GROUPS) {
    for (const definition of commands) addCommand(program, definition, perform).helpGroup(`${title}:`);
  }
  return program;
}

function addCommand(parent: Command, definition: CommandDefinition, perform: Perform): Command {
  const { name, aliases = [], summary, details, examples } = definition;
  const command = parent
    .command(name)
    .aliases(aliases)
    .summary(summary)
    .description([asSentence(summary), details].join(' ').trim())
    .addHelpText('after', describeExamples(examples));
  if ('subcommands' in definition) {
    for (const each of definition.subcommands) addCommand(command, each, perform);
    return command;
  }
  if (definition.argument) command.argument(definition.argument.syntax, definition.argument.description);
  for (const option of definition.options ?? []) command.addOption(optionOf(option));
  return command.action(() => perform(definition, command.processedArgs[0], command.opts()));
}

function optionOf({ flags, description, default: fallback, isRepeatable }: OptionDefinition): Option {
  const option = new Option(flags, description).default(fallback);
  return isRepeatable ? option.argParser((value, earlier: string[] = []) => [...earlier, value]) : option;
}

export const asSentence = (summary: string) => `${summary.charAt(0).toUpperCase()}${summary.slice(1)}.`;

const describeExamples = (examples: readonly Example[]) =>
  `\nExamples:\n${examples.map(({ command, description }) => `  # ${description}\n  ${command}`).join('\n\n')}`;
