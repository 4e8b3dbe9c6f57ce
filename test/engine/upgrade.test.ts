import { expect, it } from '@jest/globals';
import { failedHypotheses } from '../../src/core/findings.js';
import { docsFor } from '../../src/runtime/migration/research.js';
import { readSettings } from '../../src/runtime/settings/settings.js';
import { isOlder } from '../../src/setup/upgrade.js';
import { contentsOf, play, together, uses, writes } from '../support/engine.js';

const QUOTE = 'The function hello is now called greet.';
const manifest = (version: string) => `{"dependencies": {"lib": "${version}"}}\n`;

/** `install.sh` stands in for a package manager: it installs the version that the manifest names, and locks it. */
const files = {
  'package.json': manifest('1.0.0'),
  'package-lock.json': '"1.0.0"\n',
  '.gitignore': 'node_modules\n',
  'install.sh': `version=$(tr -cd '0-9.' <package.json); lib=node_modules/lib; mkdir -p $lib
echo "\\"$version\\"" >package-lock.json
echo "{\\"version\\": \\"$version\\"}" >$lib/package.json
if [ $version = 1.0.0 ]; then echo 'hello() { echo hi; }' >$lib/lib.sh; exit; fi
echo 'greet() { echo hi; }' >$lib/lib.sh
printf '## 2.0.0\\n\\n${QUOTE}\\n' >$lib/CHANGELOG.md
`,
  'app.sh': 'hello\n',
  'test/app.js': '',
  'test/run.sh': '. node_modules/lib/lib.sh; [ "$(. ./app.sh)" = hi ]\n',
};

it.each([
  ['6.2.1', '7', true],
  ['7.1.0', '7', false],
  ['5.0.0-beta.1', '5.0.0', true],
  ['2.0rc1', '2.0', true],
  ['2.0.post1', '2.0', false],
  ['5.0.0-beta.1', '5.0.0-beta.1', false],
])('takes %s for older than %s: %s', (version, wanted, expected) => {
  expect(isOlder(version, wanted)).toBe(expected);
});

it('upgrades a dependency, cites its changelog, and takes neither the old version back nor a change to the tests', async () => {
  const citations = [{ source: 'lib/CHANGELOG.md', quote: QUOTE }];
  const submits = uses('submit_fix', { cause: 'It was renamed.', title: 'Greet', change: 'Done.', citations });
  const { state, proposals } = await play({
    files,
    docs: docsFor(readSettings({}, '/')),
    settings: { setupCommands: ['sh install.sh'] },
    task: { goal: 'migrate', migration: { subject: { vendor: 'lib', version: '2.0.0' }, urls: [], contract: null } },
    turns: [
      together(writes('package.json', manifest('1.0.0')), submits),
      together(uses('run_command', { command: 'echo true >test/run.sh' }), writes('app.sh', 'greet\n'), submits),
    ],
  });

  expect(failedHypotheses(state)).toMatchObject([
    { reasons: [{ message: expect.stringContaining('1.0.0 is installed') }] },
  ]);
  expect(contentsOf(proposals[0]?.patch)).toEqual({
    'app.sh': 'greet\n',
    'package.json': manifest('2.0.0'),
    'package-lock.json': '"2.0.0"\n',
  });
  expect(proposals[0]?.body('abc')).toContain('`lib` goes from `1.0.0` to `2.0.0`');
});
