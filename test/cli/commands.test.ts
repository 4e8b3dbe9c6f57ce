import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { reference } from '../../scripts/reference.js';
import type { CommandDefinition } from '../../src/cli/commands/definition.js';
import { COMMAND_GROUPS, FIRST_EXAMPLES } from '../../src/cli/commands/index.js';
import { createProgram } from '../../src/cli/program.js';

const withSubcommands = (definition: CommandDefinition): [string, CommandDefinition][] => [
  [definition.name, definition],
  ...('subcommands' in definition ? definition.subcommands : []).map((each): [string, CommandDefinition] => [
    `${definition.name} ${each.name}`,
    each,
  ]),
];
const ALL = COMMAND_GROUPS.flatMap(({ commands }) => commands.flatMap(withSubcommands));

/** Parses a shell command's part from `patchpilot` on, and performs nothing. */
async function parse(command: string) {
  const own = /patchpilot (.*?)( [<>|] .*)?$/.exec(command)?.[1] ?? '';
  const words = [...own.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map((match) => match[1] ?? match[2] ?? match[0]);
  let printed = '';
  let performed: CommandDefinition | undefined;
  const output = { write: (text: string) => (printed += text) };
  const program = createProgram({ stdout: output, stderr: output }, async (definition) => {
    performed = definition;
  });
  await program.parseAsync(words, { from: 'user' }).catch(() => {});
  return { printed, performed };
}

describe.each(ALL)('%s', (path, definition) => {
  it('has examples in its help, each of which runs it', async () => {
    const { printed } = await parse(`patchpilot ${path} --help`);

    expect(definition.examples).not.toEqual([]);
    for (const { command } of definition.examples) {
      expect(printed).toContain(command);
      const { performed, printed: complaint } = await parse(command);
      expect(complaint).toBe('');
      expect('subcommands' in definition ? definition.subcommands : [definition]).toContain(performed);
    }
  });
});

it.each(FIRST_EXAMPLES)('takes $command, which the first help shows', async ({ command }) => {
  expect(await parse(command)).toEqual({ printed: '', performed: expect.any(Object) });
});

it.each([
  ['chek', 'check'],
  ['fxi', 'fix'],
  ['bench locat', 'locate'],
  ['run bug --comit', '--commit'],
  ['explore --questoin why', '--question'],
  ['--verison', '--version'],
])('answers `%s` with %s', async (typed, meant) => {
  expect((await parse(`patchpilot ${typed}`)).printed).toContain(`Did you mean ${meant}?`);
});

it('has a reference that is current (`npm run reference` writes it)', () => {
  expect(readFileSync(new URL('../../docs/reference.md', import.meta.url), 'utf8')).toBe(reference());
});
