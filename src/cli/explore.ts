import { type Answer, type Explorer, modelExplorer, rankingExplorer } from '../agent/explorer.js';
import { placeOf } from '../agent/references.js';
import type { Reading } from '../agent/tools/tree.js';
import { mapCode } from '../codemap/map.js';
import { type ProjectSummary, summarise } from '../codemap/summary.js';
import type { Message } from '../core/ports/model.js';
import { count, oneLine } from '../core/text.js';
import { mapCacheFor } from '../runtime/code-map.js';
import { redactorFor } from '../runtime/logger.js';
import { chooseModel } from '../runtime/model.js';
import { readableFolder } from '../runtime/runs/readable-folder.js';
import { settingsFor } from '../runtime/settings/repository-settings.js';
import type { Settings } from '../runtime/settings/settings.js';
import { planTesting, type TestingPlan } from '../setup/testing-plan.js';
import { projectOf } from '../toolchains/index.js';
import { columns } from './columns.js';
import { resolveFolder, usageError } from './input.js';
import { loadSettings, type SettingFlags } from './open-services.js';
import { indent, lines } from './plain.js';
import { Questions } from './questions.js';
import { EXIT, type Terminal } from './terminal.js';

interface ExploreFlags extends SettingFlags {
  repo: string;
  question?: string;
  interactive?: boolean;
  json?: boolean;
}

type Summary = ProjectSummary & { files: number; testing: TestingPlan };

export async function exploreCommand(flags: ExploreFlags, terminal: Terminal): Promise<number> {
  const { stdout, stderr, signal } = terminal;
  if (flags.question?.trim() === '') throw usageError('The question is empty.', 'Ask one, or leave out -q.');
  const folder = resolveFolder(flags.repo, terminal);
  const settings = await loadSettings(flags, terminal);
  const tree = await readableFolder(folder, signal);
  if (tree.entries.size === 0) throw usageError(`${folder} holds no files.`, "Name the project's folder with --repo.");
  const reading = { tree, map: await mapCode(tree, signal, mapCacheFor(settings)) };
  const forPeople = flags.json ? stderr : stdout;

  const summary = flags.question === undefined ? await summaryOf(reading, settings) : null;
  if (summary && !flags.json) stdout.write(describeSummary(summary));
  const isAsked = flags.question !== undefined || flags.interactive;
  const explorer = isAsked ? await explorerFor(reading, settings, terminal) : rankingExplorer(reading, signal);
  const answers: Answer[] = [];
  for await (const question of questionsOf(flags, terminal)) {
    const answer = await explorer.ask(question);
    answers.push(answer);
    forPeople.write(describeAnswer(answer));
  }
  signal.throwIfAborted();

  const usage = explorer.usage();
  if (usage.calls > 0)
    stderr.write(`\n${count(usage.calls, 'model call')}, ${count(usage.inputTokens + usage.outputTokens, 'token')}.\n`);
  if (flags.json) stdout.write(`${JSON.stringify({ summary, answers, usage }, null, 2)}\n`);
  // A model that was asked, and reached a limit first, has not done what was wanted.
  return answers.some(({ source }) => source === 'ranking') && usage.calls > 0 ? EXIT.failure : EXIT.success;
}

async function summaryOf({ tree, map }: Reading, operator: Settings): Promise<Summary> {
  // Nothing is built here, so a repository's Dockerfile needs nobody's leave.
  const { settings } = await settingsFor(tree, { ...operator, allowsBuilds: true });
  const project = projectOf(tree, settings.build);
  return {
    files: tree.entries.size,
    ...(await summarise(project, map)),
    testing: await planTesting(project, settings),
  };
}

async function explorerFor(reading: Reading, settings: Settings, { stderr, signal }: Terminal): Promise<Explorer> {
  const model = await chooseModel(settings.env);
  if (!model) return rankingExplorer(reading, signal);
  const redact = redactorFor(settings.env, settings.network.secrets);
  const onMessage = (message: Message) => {
    const calls = message.role === 'assistant' ? message.reply.calls : [];
    stderr.write(lines(...calls.map((call) => indent(oneLine(redact(`${call.name} ${call.arguments}`), 100)))));
  };
  return modelExplorer(reading, { model, limits: settings.limits, redact, signal, onMessage });
}

async function* questionsOf({ question, interactive }: ExploreFlags, terminal: Terminal) {
  if (question !== undefined) yield question.trim();
  if (!interactive) return;
  terminal.stderr.write('\nAsk about the code. `exit` or the end of input leaves.\n');
  const questions = new Questions(terminal);
  try {
    for (;;) {
      const line = (await questions.ask('\n> '))?.trim();
      if (line === undefined || /^\/?(exit|quit)$/i.test(line)) return;
      if (line) yield line;
    }
  } finally {
    questions.close();
  }
}

const section = (title: string, rows: string[][]) => rows.length > 0 && `\n${title}\n${indent(columns(rows))}`;

function describeSummary({ about, files, languages, layout, entryPoints, centralFiles, ...rest }: Summary): string {
  const { testFiles, testing } = rest;
  const inLanguages = languages.map(({ name, files: amount }) => `${name} (${amount})`).join(', ');
  return lines(
    about && `${about}\n\n`,
    `${count(files, 'file')}. Source files: ${inLanguages || 'none in a language that is known'}.`,
    section(
      'Layout',
      layout.map(({ folder, files: amount }) => [folder, count(amount, 'file')]),
    ),
    section(
      'Entry points',
      entryPoints.map(({ path, why }) => [path, why]),
    ),
    section(
      'Central files',
      centralFiles.map(({ path, importers, symbols }) => [path, count(importers, 'importer'), symbols.join(', ')]),
    ),
    section(`Tests: ${count(testFiles, 'file')}`, [
      ...(testing.toolchain ? [['toolchain', `${testing.toolchain}, in ${testing.image}`]] : []),
      ...testing.install.map((command) => ['install', command]),
      ['test', testing.test ?? 'no command was found; set `test` in .github/patchpilot.yml'],
      ...testing.lint.map((command) => ['lint', command]),
    ]),
  );
}

function describeAnswer({ answer, references }: Answer): string {
  const rows = references.map((reference) => [placeOf(reference), reference.text]);
  return lines(answer, rows.length > 0 && `\n${indent(columns(rows))}`);
}
