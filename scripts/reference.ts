import type { CommandDefinition, OptionDefinition } from '../src/cli/commands/definition.js';
import { COMMAND_GROUPS } from '../src/cli/commands/index.js';
import { asSentence } from '../src/cli/program.js';

const INTRODUCTION = `<!-- Generated from src/cli/commands by \`npm run reference\`. -->

# Command reference

\`patchpilot COMMAND --help\` prints the same. [The command line](cli.md) says how a run goes, and
[Configuration](configuration.md) where settings come from.

The exit status is 0 if a command did what was asked or had nothing to do, 1 for any other outcome or verdict, 2 for
wrong usage or configuration, and 130 after Ctrl+C. With \`--json\`, standard output is one object whatever happens; after a
failure it has \`error: { code, message, remedy }\`.`;

const row = (cells: readonly string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
const table = (heading: readonly string[], rows: readonly string[][]) =>
  rows.length > 0 && [heading, heading.map(() => '---'), ...rows].map(row).join('\n');
const blocks = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join('\n\n');

const optionRow = ({ flags, description, default: fallback }: OptionDefinition) => [
  `\`${flags}\``,
  fallback === undefined ? description : `${description} (default: \`${fallback}\`)`,
];

function sectionOn(definition: CommandDefinition, parent = ''): string {
  const { name, aliases = [], summary, details, examples } = definition;
  const { argument, options = [] } = 'subcommands' in definition ? {} : definition;
  const subcommands = 'subcommands' in definition ? definition.subcommands : [];
  return blocks(
    `${parent ? '###' : '##'} ${parent}${name}`,
    [asSentence(summary), details, ...aliases.map((alias) => `Also \`${alias}\`.`)].filter(Boolean).join(' '),
    ['```sh', ...examples.flatMap(({ command, description }) => [`# ${description}`, command]), '```'].join('\n'),
    table(
      ['It takes', 'Meaning'],
      [...(argument ? [[`\`${argument.syntax}\``, argument.description]] : []), ...options.map(optionRow)],
    ),
    ...subcommands.map((each) => sectionOn(each, `${name} `)),
  );
}

/** The text of docs/reference.md. */
export function reference(): string {
  const contents = COMMAND_GROUPS.map(({ title, commands }) => [
    title,
    commands.map(({ name }) => `[${name}](#${name})`).join(', '),
  ]);
  const sections = COMMAND_GROUPS.flatMap(({ commands }) => commands.map((command) => sectionOn(command)));
  return `${blocks(INTRODUCTION, table(['To', 'Commands'], contents), ...sections)}\n`;
}
