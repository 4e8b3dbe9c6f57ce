import { folderOf, inFolders } from '../in-folders.js';
import type { Project } from '../project.js';
import type { Install, Toolchain } from '../toolchain.js';
import { directivesIn, type GoModule, readModules, readPackages } from './modules.js';

/** The minor version for projects that any recent Go can build. */
const DEFAULT_VERSION = 26;
/** Before it, `go test -json` cannot tell a result from a line that a test prints. */
const OLDEST_VERSION = 20;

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
    return inModules(await testedModules(project), 'go test ./...');
  },
  commandForFiles: (files) =>
    inFolders([...new Set(files.map(folderOf))].map((folder) => ({ folder, command: 'go test .' }))),
  packages: readPackages,
  lint: {
    async findCommands(project) {
      if (!project.has('go.mod') && !project.has('go.work')) return [];
      return [GOFMT, inModules(await testedModules(project), 'go vet ./...')];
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

function inModules(modules: readonly GoModule[], command: string | ((module: GoModule) => string)): string {
  if (modules.length === 0 && typeof command === 'string') return `GO111MODULE=off ${command}`;
  return inFolders(
    modules.map((module) => {
      const text = typeof command === 'string' ? command : command(module);
      return { folder: module.folder, command: module.workspace === 'outsider' ? `GOWORK=off ${text}` : text };
    }),
  );
}

async function install(project: Project): Promise<Install> {
  const modules = await testedModules(project);
  const unvendored = modules.filter(({ isVendored }) => !isVendored);
  const fetching = unvendored.filter(({ text }) => directivesIn(text, 'require').length > 0);
  const list = inModules(fetching, 'go list -modcacherw -deps -test ./... >/dev/null');
  // Downloading can stumble over a module that no package needs, and listing gets just those that they do.
  const download = `{ ${inModules(fetching, 'go mod download -modcacherw')}; } || { ${list}; }`;
  // Go comes with no compiled standard library, so even a project with nothing to fetch would build it in every sandbox.
  const race = / -race\b/.test((await findTestRecipe(project)) ?? '') ? ' -race' : '';
  const warm = inModules(modules, `go list${race} -e -export -deps -test ./... testing/internal/testdeps >/dev/null`);
  return {
    commands: [
      'mkdir -p "$HOME/go"',
      ...(fetching.length > 0 ? [download, inModules(fetching, fetchImports)] : []),
      `${warm} || true`,
    ],
    again: unvendored.length > 0 ? [inModules(unvendored, fetchImports)] : [],
    isPresent: `[ -d "$GOPATH/pkg/mod" ] && { ${inModules(modules, 'go list -deps -test ./... >/dev/null')}; }`,
  };
}

/** Completes go.sum; a workspace does so unasked. A missing package is no error here: a fix may be about to add it. */
function fetchImports({ workspace }: GoModule): string {
  return `go list${workspace === 'member' ? '' : ' -mod=mod'} -modcacherw -e -deps -test ./... >/dev/null`;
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
