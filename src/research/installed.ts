import type { Sandbox } from '../core/ports/sandbox.js';
import type { BaseTree } from '../core/ports/source.js';
import { decodeText, isBinary, shellQuote, titled } from '../core/text.js';

const TIMEOUT_MS = 60_000;
const MAX_BYTES = 4 * 1024 * 1024;
const MAX_FILES = 30;
const FOLDER = 'package-documents';

/** Changelogs and guides to upgrading, and the two files that some packages keep their changelog in. */
const FILE_NAMES = [
  'change*',
  'history*',
  'news*',
  'release*',
  'upgrad*',
  'migrat*',
  'breaking*',
  'readme*',
  'metadata',
];
const PROSE = /(^|\/)[^./]+$|\.(md|markdown|mdx|rst|txt|adoc|rdoc)$/i;

/** Commands that print the folders in which `$name` may be installed. They need no network. */
const LOCATORS = {
  // What an image or the user's folder brings lies above the workspace, and may be from before an upgrade.
  npm: 'ls -d node_modules/"$name"; ls -d */node_modules/"$name" */*/node_modules/"$name"; ls -d ../node_modules/"$name"',
  python: `for sites in "$HOME/.virtualenv" .venv venv; do ls -d "$sites"/lib/*/site-packages; done |
    { cat; python3 -I -c 'import site; print(*site.getsitepackages(), sep="\\n")'; } |
    while IFS= read -r site; do
      module=$(printf %s "$name" | tr './-' '___')
      find "$site" -maxdepth 1 \\( -iname "$module-[0-9]*.dist-info" -o -iname "$name-[0-9]*.dist-info" -o -iname "$module" \\) |
        grep . && break
    done`,
  composer: 'ls -d vendor/"$name"',
  ruby: 'ls -d "$HOME"/.gems/gems/"$name"-[0-9]* "$GEM_HOME"/gems/"$name"-[0-9]* vendor/bundle/ruby/*/gems/"$name"-[0-9]*',
  cargo: 'ls -d "$HOME"/.cargo/registry/src/*/"$name"-[0-9]* "$CARGO_HOME"/registry/src/*/"$name"-[0-9]*',
  go: `module=$(printf %s "$name" | sed 's/[A-Z]/!&/g' | tr A-Z a-z)
    ls -d "$HOME"/go/pkg/mod/"$module"@* "$GOPATH"/pkg/mod/"$module"@*`,
};

export interface PackageDocument {
  /** From the package's own folder down, such as `express/History.md`. */
  path: string;
  text: string;
  /** The repository holds the same file. */
  isVendored?: boolean;
}

/** A command's output is cut when it is long, so the files are copied to where they can be read whole. */
function copyingScript(name: string, destination: string): string {
  const named = FILE_NAMES.map((pattern) => `-iname '${pattern}'`).join(' -o ');
  const script = `name=${shellQuote(name)}
{
${Object.values(LOCATORS).join('\n')}
} 2>/dev/null | while IFS= read -r folder; do
  (cd "$folder" && find . -maxdepth 2 -type f \\( ${named} \\) ! -name '*.[jt]s' ! -name '*.py*' | sort | head -n ${MAX_FILES}) |
  while IFS= read -r file; do
    copy=${shellQuote(destination)}/"$(basename "$folder")/$file"
    [ -e "$copy" ] || { mkdir -p "$(dirname "$copy")" && cat "$folder/$file" >"$copy"; }
  done
done`;
  return titled(`find the changelog of ${name}`, script);
}

/** A wheel's METADATA opens with fields, and its `Version:` would pass for the heading of a release. */
function documentOf(path: string, text: string): PackageDocument {
  return { path, text: path.endsWith('/METADATA') ? text.replace(/^.*?(\n\r?\n|$)/s, '') : text };
}

/** By content, since an install may copy or link a folder of the repository to anywhere. */
async function isInTree(bytes: Buffer, tree: BaseTree): Promise<boolean> {
  const alike = [...tree.entries].flatMap(([path, { size }]) => (size === bytes.length ? path : []));
  for (const path of alike) if ((await tree.read(path))?.bytes.equals(bytes)) return true;
  return false;
}

/** The files of an installed package in which its changes may be described. None if it is not installed. */
export async function installedDocuments(sandbox: Sandbox, name: string, tree: BaseTree): Promise<PackageDocument[]> {
  if (name.split('/').includes('..')) return [];
  await sandbox.exec(copyingScript(name, `${sandbox.scratch.path}/${FOLDER}`), { timeoutMs: TIMEOUT_MS });
  const skipFile = (path: string) => !path.startsWith(`${FOLDER}/`) || !PROSE.test(path);
  const documents: PackageDocument[] = [];
  for await (const { path, bytes } of sandbox.scratch.scan({ maxBytes: MAX_BYTES, skipFile })) {
    if (!bytes || isBinary(bytes)) continue;
    const document = documentOf(path.slice(FOLDER.length + 1), decodeText(bytes));
    documents.push({ ...document, isVendored: await isInTree(bytes, tree) });
    if (documents.length === MAX_FILES) break;
  }
  return documents.sort((a, b) => (a.path < b.path ? -1 : 1));
}
