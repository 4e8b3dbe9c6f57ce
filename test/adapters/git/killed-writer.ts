// Writes a patch to the folder in argv[2], and is killed just before the rename whose number is in argv[3].
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { writeToFolder } from '../../../src/adapters/git/write-to-folder.js';

const [folder = '', fatal] = process.argv.slice(2);
const rename = fs.renameSync;
let renames = 0;
fs.renameSync = (from, to) => {
  if (++renames === Number(fatal)) process.kill(process.pid, 'SIGKILL');
  rename(from, to);
};
syncBuiltinESMExports();

const file = (text: string) => ({ mode: '100644', bytes: Buffer.from(text) }) as const;
await writeToFolder(folder, [
  { path: '-a', before: file('a'), after: file('A') },
  { path: 'b', before: file('b'), after: null },
  { path: 'b/new file', before: null, after: file('new') },
  { path: 'c', before: file('c'), after: file('C') },
]);
