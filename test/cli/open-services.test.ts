import { Readable } from 'node:stream';
import { expect, it } from '@jest/globals';
import { loadSettings } from '../../src/cli/open-services.js';
import { settingsFor } from '../../src/runtime/repository-settings.js';
import { folderOf, treeOf } from '../support/trees.js';

const SOURCES = ['flag', 'environment', 'env-file', 'repository'];

it.each(SOURCES)('lets the %s win over every weaker source', async (strongest) => {
  const from = (source: string) => (SOURCES.indexOf(source) >= SOURCES.indexOf(strongest) ? source : undefined);
  const nowhere = { write() {} };
  const operator = await loadSettings(
    { image: from('flag') },
    {
      env: { PATCHPILOT_IMAGE: from('environment') },
      cwd: await folderOf({ '.env': `PATCHPILOT_IMAGE=${from('env-file') ?? ''}\n` }),
      stdin: Readable.from([]),
      stdout: nowhere,
      stderr: nowhere,
      signal: new AbortController().signal,
    },
  );

  const { settings } = await settingsFor(await treeOf({ '.github/patchpilot.yml': 'image: repository\n' }), operator);

  expect(settings.image).toEqual({ name: strongest });
});
