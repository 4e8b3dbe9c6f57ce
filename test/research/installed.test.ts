import { expect, it } from '@jest/globals';
import { installedDocuments } from '../../src/research/installed.js';
import { whenTestEnds } from '../support/cleanup.js';
import { localProvider } from '../support/sandboxes.js';
import { treeOf } from '../support/trees.js';

const SITE = '.venv/lib/python3.12/site-packages';
const INSTALL = `put() { mkdir -p "$(dirname "$1")" && printf "$2" >"$1"; }
  put node_modules/.store/sdk/History.md npm
  put node_modules/.store/sdk/changes.js code
  mkdir node_modules/@acme && ln -s ../.store/sdk node_modules/@acme/sdk
  put ${SITE}/Acme_Py-2.0.dist-info/METADATA 'Name: acme-py\\nVersion: 2.0\\n\\nwheel'
  put ${SITE}/acme_py_extras-2.0.dist-info/METADATA '\\n\\nanother package'
  put vendor/acme/php/UPGRADING.md composer
  put "$HOME/.gems/gems/acme-rb-2.0.0/CHANGELOG.md" gem
  put "$HOME/.cargo/registry/src/index/acme-rs-2.0.0/CHANGELOG.md" crate
  put "$HOME/go/pkg/mod/acme.test/!acme/kit@v1.2.0/CHANGES" module`;

it.each([
  ['@acme/sdk', [{ path: 'sdk/History.md', text: 'npm' }]],
  ['acme-py', [{ path: 'Acme_Py-2.0.dist-info/METADATA', text: 'wheel' }]],
  ['acme/php', [{ path: 'php/UPGRADING.md', text: 'composer' }]],
  ['acme-rb', [{ path: 'acme-rb-2.0.0/CHANGELOG.md', text: 'gem' }]],
  ['acme-rs', [{ path: 'acme-rs-2.0.0/CHANGELOG.md', text: 'crate' }]],
  ['acme.test/Acme/kit', [{ path: 'kit@v1.2.0/CHANGES', text: 'module' }]],
  ['own', [{ path: 'own/CHANGES', text: 'planted', isVendored: true }]],
  ["isn't installed", []],
])('finds the documents of the package "%s"', async (name, documents) => {
  const tree = await treeOf({ 'vendor/own/CHANGES': 'planted', 'as-long.txt': 'composes' });
  const blueprint = { tree, image: { name: '' }, services: [], cacheKey: null };
  const snapshot = await localProvider().snapshot(blueprint, new AbortController().signal);
  whenTestEnds(() => snapshot.dispose());
  const sandbox = await snapshot.open();
  await sandbox.exec(INSTALL, { timeoutMs: 60_000 });
  expect(await installedDocuments(sandbox, name, tree)).toEqual(
    documents.map((one) => ({ isVendored: false, ...one })),
  );
});
