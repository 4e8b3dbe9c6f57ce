import { afterEach, describe, expect, it } from '@jest/globals';
import type { Sandbox, SandboxProvider } from '../../src/core/ports/sandbox.js';
import { Installation } from '../../src/setup/installation.js';
import { recipeFor } from '../../src/setup/recipe.js';
import { NO_SETTINGS, type RepositorySettings } from '../../src/setup/settings.js';
import { localProvider } from '../support/sandboxes.js';
import { patchOf, type TestFile, treeOf } from '../support/trees.js';

const FILES = { 'install.sh': 'mkdir -p deps && cp requirements.txt deps/list', 'requirements.txt': 'left-pad' };
const SETUP = { setupCommands: ['sh ./install.sh'] };

const opened: Installation[] = [];
afterEach(() => Promise.all(opened.splice(0).map(({ snapshot }) => snapshot.dispose())));

/** One machine with one cache, whose proxy reports this traffic for every install. */
function machine(traffic = { reached: ['packages.test'], refused: [] as { host: string; reason: string }[] }) {
  const local = localProvider();
  const allowed: (readonly string[] | null)[] = [];
  const watched = (sandbox: Sandbox): Sandbox => ({
    ...sandbox,
    async execOnline(command, options) {
      allowed.push(options.hosts);
      return { ...(await sandbox.exec(command, options)), traffic };
    },
  });
  const sandboxes: SandboxProvider = {
    ...local,
    async snapshot({ install, ...blueprint }, signal) {
      const snapshot = await local.snapshot({ ...blueprint, install: install && ((s) => install(watched(s))) }, signal);
      return { ...snapshot, open: () => snapshot.open().then(watched) };
    },
  };
  async function install(files: Record<string, TestFile>, settings: Partial<RepositorySettings> = SETUP, origin = 'a') {
    const recipe = await recipeFor(await treeOf(files, origin), { ...NO_SETTINGS, ...settings });
    const options = { sandboxes, commandTimeoutMs: 60_000, onCommand: async () => {} };
    const installation = await Installation.of(recipe, { ...options, signal: new AbortController().signal });
    opened.push(installation);
    return installation;
  }
  return { install, allowed };
}

async function outputOf(installation: Installation, command: string, changes: Record<string, TestFile> = {}) {
  const patch = await patchOf(installation.recipe.tree, changes);
  return installation.lend(patch, async (sandbox) => (await sandbox.exec(command, { timeoutMs: 60_000 })).output);
}

describe('a kept install', () => {
  it('serves a new commit with the same lock files, with its source and without what it deleted', async () => {
    const { install, allowed } = machine();
    await install({ ...FILES, 'old.txt': 'old', 'a.txt': '1' });
    const next = await install({ ...FILES, 'a.txt': '2' });

    expect(await outputOf(next, 'cat deps/list *.txt')).toBe('left-pad2left-pad');
    expect(allowed).toEqual([null]);
    expect(next.leftovers).toEqual(['deps']);
  });

  it.each<[string, Record<string, TestFile>, Partial<RepositorySettings>, string]>([
    ['a lock file has changed', { 'requirements.txt': 'right-pad' }, SETUP, 'a'],
    ['the script that installs has changed', { 'install.sh': 'mkdir deps' }, SETUP, 'a'],
    ['the commands have changed', {}, { setupCommands: ['sh install.sh'] }, 'a'],
    ['the variables have changed', {}, { ...SETUP, env: { FLAVOUR: 'plain' } }, 'a'],
    ["it is another repository's", {}, SETUP, 'b'],
  ])('is not used when %s', async (_why, files, settings, origin) => {
    const { install, allowed } = machine();
    await install(FILES);
    await install({ ...FILES, ...files }, settings, origin);

    expect(allowed).toEqual([null, null]);
  });
});

it("puts back the repository's files that an install rewrote, and lists what it added", async () => {
  const setupCommands = ['echo drift > requirements.txt; rm install.sh; mkdir -p a/b; touch a/b/c src/new.lock'];
  const installation = await machine().install({ ...FILES, 'src/main.txt': '' }, { setupCommands });

  expect(await outputOf(installation, 'cat requirements.txt; ls install.sh')).toBe('left-padinstall.sh\n');
  expect(installation.leftovers).toEqual(['a', 'src/new.lock']);
});

it("installs again for a patch to the dependencies alone, within the hosts of the base's install", async () => {
  const { install, allowed } = machine();
  const installation = await install(FILES);

  expect(await outputOf(installation, 'cat deps/list', { 'a.txt': '' })).toBe('left-pad');
  expect(await outputOf(installation, 'cat deps/list', { 'requirements.txt': 'right-pad' })).toBe('right-pad');
  expect(allowed).toEqual([null, ['packages.test']]);
});

it.each([
  ['npm ci && npm run build', true],
  ['pip install .', true],
  ['pip install --no-deps ".[test]"', true],
  ['node scripts/gen.js', true],
  ['sh tools.sh', true],
  ['pip install -e .', false],
  ['pip install -r build-requirements.txt', false],
  ['sh ./install.sh', false],
])('tells whether `%s` builds from the source', async (command, builds) => {
  const tree = await treeOf({ ...FILES, 'scripts/gen.js': '', 'tools.sh': 'npx prisma generate' });
  const { isInput } = await recipeFor(tree, { ...NO_SETTINGS, setupCommands: [command] });

  expect([isInput('src/a.js'), isInput('test/a.test.js')]).toEqual([builds, false]);
});

it('builds again for a patch, and for a new commit, where the install builds from the source', async () => {
  const { install } = machine();
  const settings = { setupCommands: ['mkdir -p dist && cp src/a dist'] };
  await install({ 'src/a': 'first' }, settings);
  const next = await install({ 'src/a': 'second' }, settings);

  expect(await outputOf(next, 'cat dist/a')).toBe('second');
  expect(await outputOf(next, 'cat dist/a', { 'src/a': 'patched' })).toBe('patched');
});

it('installs for a patch to dependencies that came with the repository, and for no other change to the manifest', async () => {
  const manifest = (parts: object) => JSON.stringify({ dependencies: { own: 'file:own' }, ...parts });
  const { install, allowed } = machine();
  const files = {
    'package.json': manifest({}),
    'own/package.json': '{}',
    'new/package.json': '{}',
    'node_modules/own/x': '',
  };
  const installation = await install(files, {});

  await outputOf(installation, 'true', { 'package.json': manifest({ description: 'New.' }) });
  expect(allowed).toEqual([]);
  const added = { 'package.json': manifest({ devDependencies: { added: 'file:new' } }) };
  expect(await outputOf(installation, 'ls node_modules', added)).toBe('added\nown\n');
  expect(allowed).toEqual([null, ['packages.test']]);
});

it('installs anew after a snapshot is forgotten, and remembers the hosts that were refused until then', async () => {
  const { install, allowed } = machine({ reached: [], refused: [{ host: 'cdn.test', reason: 'it is not listed' }] });
  await install(FILES);
  const kept = await install(FILES);
  await kept.snapshot.forget();
  await install(FILES);

  expect(kept.refusals).toEqual(['`cdn.test` was not reached, because it is not listed.']);
  expect(await outputOf(kept, 'cat deps/list')).toBe('left-pad');
  expect(allowed).toEqual([null, null]);
});

it("gives the repository's variables to the install and to every command, as text", async () => {
  const settings = { setupCommands: ['printf %s "$WORD" > word'], env: { WORD: "it's $(date)" } };

  expect(await outputOf(await machine().install(FILES, settings), 'cat word; printf "|%s" "$WORD"')).toBe(
    "it's $(date)|it's $(date)",
  );
});

it('names the command, the end of its output and the blocked host, and keeps nothing of a failed install', async () => {
  const { install, allowed } = machine({ reached: [], refused: [{ host: 'evil.test', reason: 'it is not listed' }] });
  const settings = { setupCommands: ['touch half', 'seq 9000; exit 7', 'touch never'] };
  const installation = await install(FILES, settings);
  await install(FILES, settings);

  expect(installation.failure).toMatchObject({
    message:
      'Installing the dependencies failed with exit status 7: `seq 9000; exit 7`. `evil.test` was not reached, because it is not listed.',
    output: expect.stringMatching(/^\$ seq 9000; exit 7\n\[\.\.\.\]\n8\d{3}\n.*\n9000$/s),
    remedy: expect.stringContaining('`setup`'),
  });
  expect(await outputOf(installation, 'ls')).toBe('install.sh\nrequirements.txt\n');
  expect(allowed).toHaveLength(4);
});
