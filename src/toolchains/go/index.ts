import { titled } from '../../core/text.js';
import { folderOf, inFolders } from '../in-folders.js';
import type { Project } from '../project.js';
import type { Install, Toolchain } from '../toolchain.js';
import { directivesIn, type GoModule, readModules, readPackages } from './modules.js';

/** The minor version for projects that any recent Go can build. */
const DEFAULT_VERSION = 26;
/** Before it, `go test -json` cannot tell a result from a line that a test prints. */
const OLDEST_VERSION = 20;

const IMPORTS = '-deps -test ./...';
/** gofmt exits with 0 whatever it finds, so any output is the failure. */
const GOFMT = `! find . -name '*.go' ! -path '*/vendor/*' ! -path '*/testdata/*' -exec gofmt -d {} + 2>&1 | grep ^`;

export const go: Toolchain = {
  name: 'go',
  markerFiles: /^go\.(mod|work)$/,
  sourceFiles: /\.go$/,
  image: async (project) => `golang:1.${await chooseVersion(project)}`,
  install,
  installInputs: /(^|\/)(go\.(mod|sum|work|work\.sum)|vendor\/modules\.txt)$/,
  // An image that has brought its own modules keeps them, unless an install has begun in HOME.
  profile:
    '{ [ -d "$GOPATH/pkg/mod" ] && [ ! -d "$HOME/go" ]; } || export GOPATH="$HOME/go" GOMODCACHE=; ' +
    'export GOCACHE="$HOME/.cache/go-build" PATH="$PATH:$HOME/go/bin"',
  offlineEnv: { GOPROXY: 'off' },
  async findTestCommand(project) {
    if (await findTestRecipe(project)) return 'make test';
    return inModules(await testedModules(project), (tool) => `${tool} test ./...`);
  },
  commandForFiles: (files) =>
    inFolders([...new Set(files.map(folderOf))].map((folder) => ({ folder, command: 'go test .' }))),
  packages: readPackages,
  lint: {
    async findCommands(project) {
      if (!project.has('go.mod') && !project.has('go.work')) return [];
      return [GOFMT, inModules(await testedModules(project), (tool) => `${tool} vet ./...`)];
    },
    settings: /^\.golangci\.(ya?ml|toml|json)$/,
  },
};

async function chooseVersion(project: Project): Promise<number> {
  const minorsOf = (versions: readonly string[]) =>
    versions.flatMap((version) => /^(?:go|v)?1\.(\d{1,2})(?!\d)/.exec(version.trim())?.[1] ?? []).map(Number);
  const texts = [await project.text('go.work'), ...(await testedModules(project)).map(({ text }) => text)];
  const declared = (directive: string) => minorsOf(texts.flatMap((text) => directivesIn(text, directive)));
  const [pinned] = minorsOf([
    await project.text('.go-version'),
    /^go(?:lang)?[ \t]+(\S+)/m.exec(await project.text('.tool-versions'))?.[1] ?? '',
  ]);
  const wanted = pinned ?? (Math.max(0, ...declared('toolchain')) || DEFAULT_VERSION);
  return Math.max(wanted, OLDEST_VERSION, ...declared('go'));
}

/** A nested module with no tests is an example or a list of tools, and often needs more than the project does. */
async function testedModules(project: Project): Promise<GoModule[]> {
  const modules = (await readModules(project)).filter(({ folder, hasCode }) => hasCode || folder === '');
  const tested = modules.filter(
    ({ folder, hasCode, hasTests, workspace }) => hasTests || (hasCode && (folder === '' || workspace === 'member')),
  );
  return tested.length > 0 ? tested : modules;
}

/** @param commandFor is given the words that start Go in that module */
function inModules(modules: readonly GoModule[], commandFor: (tool: string, module?: GoModule) => string): string {
  if (modules.length === 0) return commandFor('GO111MODULE=off go');
  return inFolders(
    modules.map((module) => ({
      folder: module.folder,
      command: commandFor(module.workspace === 'outsider' ? 'GOWORK=off go' : 'go', module),
    })),
  );
}

async function install(project: Project): Promise<Install> {
  const modules = await testedModules(project);
  const unvendored = modules.filter(({ isVendored }) => !isVendored);
  const fetching = unvendored.filter(({ text }) => directivesIn(text, 'require').length > 0);
  const race = / -race\b/.test((await findTestRecipe(project)) ?? '') ? ' -race' : '';
  return {
    commands: [
      'mkdir -p "$HOME/go"',
      ...(fetching.length > 0
        ? [titled('go mod download', inModules(fetching, download)), inModules(fetching, fetchImports)]
        : []),
      // Go comes with no compiled standard library, so this pays even where there is nothing to fetch.
      titled('build the dependencies', `${inModules(modules, (tool) => buildDependencies(tool, race))} || true`),
    ],
    again: unvendored.length > 0 ? [inModules(unvendored, fetchImports)] : [],
    isPresent: `[ -d "$GOPATH/pkg/mod" ] && { ${inModules(modules, (tool) => `${tool} list ${IMPORTS} >/dev/null`)}; }`,
  };
}

/** Downloading can stumble over a module that no package needs, and listing gets just those that they do. */
function download(tool: string): string {
  return `{ ${tool} mod download -modcacherw || ${tool} list -modcacherw ${IMPORTS} >/dev/null; }`;
}

/** Completes go.sum; a workspace does so unasked. A missing package is no error here: a fix may be about to add it. */
function fetchImports(tool: string, module?: GoModule): string {
  return `${tool} list${module?.workspace === 'member' ? '' : ' -mod=mod'} -modcacherw -e ${IMPORTS} >/dev/null`;
}

/** Not the project itself: the time limit of later runs comes from the first, which must have as much to build. */
function buildDependencies(tool: string, flags: string): string {
  const isForeign = 'or .Standard (and .Module (not .Module.Main) (not .Module.Replace))';
  const list = `${tool} list -e -f '{{if and (not .ForTest) (${isForeign})}}{{.ImportPath}}{{end}}' ${IMPORTS}`;
  return `${tool} list${flags} -e -export testing/internal/testdeps $(${list}) >/dev/null`;
}

/** The recipe of `make test`, if that only runs the whole suite. Many also lint, fetch tools or start containers. */
async function findTestRecipe(project: Project): Promise<string | null> {
  if (!project.has('go.mod') || (await testedModules(project)).length !== 1) return null;
  const recipe = /^test[ \t]*:[ \t]*(?:#.*)?((?:\n\t.*)+)/m.exec(await project.text('Makefile'))?.[1] ?? '';
  const [step = '', ...others] = recipe
    .replaceAll('\\\n', ' ')
    .split('\n')
    .map((line) => line.replace(/^[\s@]+/, ''))
    .filter((line) => !/^(echo [^;&|]*|#.*|)$/.test(line));
  const isPlain = /^(\w+=\S* +)*(go|\$[({]GO(CMD)?[)}]) +test +([^;&|>`]* )?\.\/\.\.\.( [^;&|>`]*)?$/.test(step);
  return isPlain && others.length === 0 ? step : null;
}
