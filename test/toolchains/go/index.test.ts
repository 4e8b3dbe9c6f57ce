import { expect, it } from '@jest/globals';
import type { Sandbox } from '../../../src/core/ports/sandbox.js';
import { go } from '../../../src/toolchains/go/index.js';
import { projectOf } from '../../../src/toolchains/project.js';
import { treeOf } from '../../support/trees.js';

type Files = Record<string, string>;

const projectWith = async (files: Files) => projectOf(await treeOf(files));
const moduleAt = (folder: string, rest = ''): Files => ({
  [`${folder}go.mod`]: `module example.test/${folder}m // the name\n${rest}`,
  [`${folder}a_test.go`]: 'package p\n',
});
const withRecipe = (recipe: string) => ({ ...moduleAt(''), Makefile: `.PHONY: test\n${recipe}\n` });

it.each<[string, Files, string]>([
  ['an old go line as a minimum', moduleAt('', 'go 1.12'), '1.26'],
  ['a go line past the default', moduleAt('', 'go 1.31.2'), '1.31'],
  ['the toolchain line', moduleAt('', 'go 1.21\ntoolchain go1.23.4'), '1.23'],
  ['a version file', { ...moduleAt('', 'go 1.21\ntoolchain go1.23.4'), '.go-version': '1.22.1\n' }, '1.22'],
  ['the go line over a stale pin', { ...moduleAt('', 'go 1.24'), '.tool-versions': 'golang 1.21.0\n' }, '1.24'],
  ['no pin too old to be read safely', { ...moduleAt(''), '.go-version': '1.13' }, '1.20'],
  ['the newest of several modules', { ...moduleAt(''), ...moduleAt('sub/', 'go 1.30') }, '1.30'],
  ['nothing from nonsense', { 'go.mod': 'go (((\ntoolchain evil/image:1' }, '1.26'],
])('takes %s for the image', async (_, files, version) => {
  expect(await go.image(await projectWith(files))).toBe(`golang:${version}`);
});

it.each<[string, Files, string]>([
  ['a module', { ...moduleAt(''), ...moduleAt('testdata/'), 'tools/go.mod': '', 'tools/a.go': '' }, 'go test ./...'],
  ['code with no module', { 'main.go': '' }, 'GO111MODULE=off go test ./...'],
  ['a module in a folder', moduleAt("it's/"), `(cd './it'\\''s' && go test ./...)`],
  [
    'a workspace, and a module that it leaves out',
    { 'go.work': 'use (\n\t./a // first\n)\n', ...moduleAt('a/'), ...moduleAt('b/') },
    'failed=0; (cd ./a && go test ./...) || failed=1; (cd ./b && GOWORK=off go test ./...) || failed=1; [ $failed = 0 ]',
  ],
  ['a plain recipe', withRecipe('test: ## all\n\t@echo testing\n\tTZ=UTC $(GO) test -tags x ./...'), 'make test'],
  ['a recipe that lints first', withRecipe('test: lint\n\tgo test ./...'), 'go test ./...'],
  ['a recipe that fetches', withRecipe('test:\n\tgo get -t ./...\n\tgo test ./...'), 'go test ./...'],
  ['a recipe for one package', withRecipe('test:\n\tgo test ./core'), 'go test ./...'],
])('finds the command for %s', async (_, files, command) => {
  expect(await go.findTestCommand(await projectWith(files), {} as Sandbox)).toBe(command);
});

it.each<[string, Files, boolean]>([
  ['requirements', moduleAt('', 'require (\n\texample.test/x v1.0.0\n)'), true],
  ['a vendor folder', { ...moduleAt('', 'require example.test/x v1.0.0'), 'vendor/modules.txt': '' }, false],
  ['a requirement in a comment', moduleAt('', '// require example.test/x v1.0.0'), false],
])('decides whether to download for %s', async (_, files, downloads) => {
  const { commands } = await go.install(await projectWith(files));
  expect(commands.join('\n').includes('go mod download')).toBe(downloads);
});

it('follows imports between packages, from tests and across modules', async () => {
  const project = await projectWith({
    'go.mod': 'module "example.test/m/v2"\n',
    'root.go': 'package m\nimport "fmt"\n// import "example.test/m/v2/b"\n',
    'a/a.go': 'package a\nimport (\n\t"fmt" // (why)\n\troot "example.test/m/v2"\n)\n',
    'b/b_test.go': 'package b_test\nimport _ "example.test/m/v2/a"\nimport "example.test/m/v2/b"\n',
    'sub/go.mod': 'module other.test/sub\n',
    'sub/s.go': 'package sub\nimport "example.test/m/v2/b"\n',
    'z/z.go': 'package z\nimport "other.test/sub"\n',
  });
  const packages = (await go.packages?.(project)) ?? [];
  expect(Object.fromEntries(packages.map(({ folder, dependsOn }) => [folder, dependsOn]))).toEqual({
    '': [],
    a: [''],
    b: ['a'],
    sub: ['b'],
    z: ['sub'],
  });
});
