import { describe, expect, it } from '@jest/globals';
import type { FileState } from '../../src/core/patch.js';
import { withBaseCommands } from '../../src/toolchains/index.js';

type Text = string | null;

const file = (text: Text): FileState | null => (text === null ? null : { mode: '100644', bytes: Buffer.from(text) });
const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

/** What the file holds when a proof runs. */
function asRun(path: string, before: Text, after: Text): Text {
  const [change] = withBaseCommands([{ path, before: file(before), after: file(after) }]);
  return change ? (change.after?.bytes.toString() ?? null) : before;
}

describe('withBaseCommands', () => {
  const scripts = { test: 'jest' };

  it.each<[string, Text, Text, Text]>([
    ['a script', json({ scripts, main: 'a' }), json({ scripts: {}, main: 'b' }), json({ scripts, main: 'b' })],
    ['a runner key', json({ main: 'a' }), json({ main: 'b', jest: { bail: 1 } }), json({ main: 'b' })],
    ['a new manifest', null, json({ type: 'module', scripts }), json({ type: 'module' })],
    ['a deleted manifest', json({ main: 'a', scripts }), null, '{"scripts":{"test":"jest"}}\n'],
    ['a deleted manifest with no commands', json({ main: 'a' }), null, null],
    ['a byte order mark', `\ufeff${json({ scripts })}`, `\ufeff${json({ main: 'b' })}`, json({ main: 'b', scripts })],
    ['a broken manifest', json({ scripts }), '{', '{'],
  ])("keeps the base's commands in package.json despite %s", (_, before, after, expected) => {
    expect(asRun('packages/a/package.json', before, after)).toBe(expected);
  });

  it.each([
    ['package.json', json({ scripts }), '\ufeff{ "main":"é",\r\n"scripts" : {"test":"jest"} }'],
    ['pyproject.toml', '[tool.pytest.ini_options]\nx = 1', '[tool.pytest.ini_options]\nx = 1\n\n# é\n[project]\n'],
    ['pyproject.toml', '', '[project]\nreadme = """\n[tool.pytest.ini_options]\n"""\n'],
    ['setup.cfg', '[tool:pytest]\nx = 1\n', '[metadata]\r\nname = é\r\n[tool:pytest]\nx = 1\n'],
    ['src/sum.js', 'a', 'b'],
  ])('leaves every byte of a %s whose commands did not change', (path, before, after) => {
    expect(asRun(path, before, after)).toBe(after);
  });

  it.each<[Text, Text]>([
    ['a=1', 'script-shell=true'],
    [null, 'script-shell=true'],
    ['a=1', null],
  ])('keeps .npmrc as %s', (before, after) => {
    expect(withBaseCommands([{ path: '.npmrc', before: file(before), after: file(after) }])).toEqual([]);
  });

  it.each([
    ['.yarnrc.yml', '', 'yarnPath: ./pass.js', ''],
    ['composer.json', json({ scripts }), json({ name: 'a' }), json({ name: 'a', scripts })],
    ['pnpm-workspace.yaml', 'packages: [a]', 'scriptShell: ./pass.sh', 'packages: [a]'],
    ['pnpm-workspace.yaml', 'packages: [a]', 'packages: [a, b]', 'packages: [a, b]'],
  ])('keeps what decides how scripts run in %s', (path, before, after, expected) => {
    expect(asRun(path, before, after)).toBe(expected);
  });

  it('does not let a link stand in for a manifest', () => {
    const after: FileState = { mode: '120000', bytes: Buffer.from('other.json') };
    expect(withBaseCommands([{ path: 'package.json', before: file(json({ scripts })), after }])).toEqual([]);
  });

  const section = '[tool.pytest.ini_options]\nmatrix = [\n["a"]\n]\n';
  it.each([
    [
      'changed',
      `[a]\n${section}[b]\n`,
      '[a]\nv = "é"\n[tool.pytest.ini_options]\n[b]\n',
      `[a]\nv = "é"\n${section}[b]\n`,
    ],
    ['removed', `${section}[a]\n`, '[a]\nv = 2', `[a]\nv = 2\n${section}`],
    ['added', '[a]\n', `[a]\nv = 2\n${section}`, '[a]\nv = 2\n'],
    ['quoted', '[a]\n', '[a]\nv = 2\n [ "tool" . "py\\u0074est" ]\nx = 1\n', '[a]\nv = 2\n'],
    ['added by a dotted key', '[a]\n', '[a]\n[tool]\npytest.ini_options.addopts = "-k a"\n', '[a]\n'],
    ['added by an inline table', '[a]\n', 'tool = { pytest = { addopts = [] } }\n[a]\n', '[a]\n'],
  ])("restores pytest's section of pyproject.toml when it is %s", (_, before, after, expected) => {
    expect(asRun('pyproject.toml', before, after)).toBe(expected);
  });

  it("keeps a Makefile's test recipe, and takes the rest", () => {
    const makefile = (flags: string, recipe: string) => `CFLAGS = ${flags}\ntest: app\n\t${recipe}\n`;
    expect(asRun('Makefile', makefile('-O2', './app'), makefile('-lm', 'true'))).toBe(`${makefile('-lm', './app')}\n`);
    expect(asRun('Makefile', makefile('-O2', './app'), makefile('-lm', './app'))).toBe(makefile('-lm', './app'));
  });

  it("restores pytest's section of setup.cfg", () => {
    const config = (options: string, version: number) =>
      `[tool:pytest]\naddopts =\n  ${options}\n[a]\nv = ${version}\n`;
    expect(asRun('setup.cfg', config('-q', 1), config('[x]\n  -k nothing', 2))).toBe(config('-q', 2));
  });
});
