import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { readEnvFile, withValues } from '../../../src/runtime/settings/env-file.js';
import { folderOf } from '../../support/trees.js';

async function read(content: string | Buffer) {
  const warnings: string[] = [];
  const file = await readEnvFile(join(await folderOf({ file: content }), 'file'), (text) => warnings.push(text));
  return { values: file?.values, warnings };
}

describe('readEnvFile', () => {
  const PLAIN = 'PATCHPILOT_MODEL=large\nOPENAI_API_KEY=sk-1\n';
  const utf16 = () => Buffer.from(`\ufeff${PLAIN.replaceAll('\n', '\r\n')}`, 'utf16le');

  it.each([
    ['a mark and CRLF', `\ufeff${PLAIN.replaceAll('\n', '\r\n')}`],
    ['CR alone', `# mine\r${PLAIN.replaceAll('\n', '\r')}`],
    ['UTF-16', utf16()],
    ['big-endian UTF-16', utf16().swap16()],
    ['export, quotes and comments', `# keys\nexport PATCHPILOT_MODEL="large" # or small\nexport OPENAI_API_KEY='sk-1'`],
    ['spaces everywhere', '  PATCHPILOT_MODEL = large \t\n\nOPENAI_API_KEY= "sk-1 "\u00a0 \n'],
    ['small letters', 'patchpilot_model=large\nOpenAI_api_key=sk-1\n'],
    ["another program's oddities", `source other.sh\nOPENAI_API_KEY=\n${PLAIN}`],
  ])('reads the same from a file with %s', async (_form, content) => {
    expect(await read(content)).toEqual({
      values: { PATCHPILOT_MODEL: 'large', OPENAI_API_KEY: 'sk-1' },
      warnings: [],
    });
  });

  it.each([
    ['PATCHPILOT_API_KEY secret', 'is not set by this line'],
    ['set PATCHPILOT_API_KEY=secret', 'is not set by this line'],
    ['$env:PATCHPILOT_API_KEY = "secret"', 'is not set by this line'],
    ['PATCHPILOT_API_KEY="secret', 'quotes'],
    ['PATCHPILOT_API_KEY=“secret”', 'quotes'],
    ['PATCHPILOT_API_KEY=$(cat secret)', 'neither is expanded'],
    ['PATCHPILOT_API_KEY=secret#1', 'starts a comment'],
    ['PATCHPILOT_HOME="C:\\new\\secret"', 'line break'],
  ])('refuses %s with the line and the cause, and not the value', async (line, cause) => {
    const { code, message } = await read(`# mine\n${line}\n`).catch((error) => error);

    expect(code).toBe('config_invalid');
    expect(message).toMatch(new RegExp(`file, line 2: PATCHPILOT_\\w+ .*${cause}`));
    expect(message).not.toContain('secret');
  });

  it("only warns of a line that may be another program's", async () => {
    expect((await read('SHOP_API_KEY 1')).warnings).toEqual([expect.stringContaining('line 1: SHOP_API_KEY is not')]);
  });

  it.each([
    ['PATCHPILOT_MAX_UDS', ' Did you mean PATCHPILOT_MAX_USD?'],
    ['patchpilot_attempts', ' Did you mean PATCHPILOT_MAX_ATTEMPTS?'],
    ['PATCHPILOT_COLOUR', ''],
  ])('warns that %s is no setting', async (name, hint) => {
    const { warnings } = await read(`PATCHPILOT_API_KEYS=a,b\nPATCHPILOT_API_KEY_2=c\n${name}=1\n`);

    expect(warnings.map((text) => text.split('file, ')[1])).toEqual([
      `line 3: ${name.toUpperCase()} is not a setting, so it has no effect.${hint}`,
    ]);
  });

  it('takes a key of several lines, and signs in quotes', async () => {
    expect(await read(`PRIVATE_KEY="a\nb"\nPATCHPILOT_API_KEY='c#d'\nPATCHPILOT_MODEL_PRICE=$2,$10`)).toEqual({
      values: { PRIVATE_KEY: 'a\nb', PATCHPILOT_API_KEY: 'c#d', PATCHPILOT_MODEL_PRICE: '$2,$10' },
      warnings: [],
    });
  });

  it.each([
    ['UTF-16 with no byte order mark', Buffer.from(PLAIN, 'utf16le')],
    ['two encodings', Buffer.concat([Buffer.from(PLAIN), Buffer.from('A=1\r\n', 'utf16le')])],
    ['two encodings', Buffer.concat([utf16(), Buffer.from('PATCHPILOT_MAX_USD=5\n')])],
    ['larger than 1 MB', Buffer.alloc(2 ** 20 + 1, '#')],
  ])('names the cause: %s', async (cause, content) => {
    await expect(read(content)).rejects.toThrow(cause);
  });
});

describe('withValues', () => {
  it('changes, adds and removes settings, and leaves the rest', () => {
    const text = '# mine\nexport a = 1\nAB=2\n# A=3\nA=4\nC="five\nsix"\nD=7';

    expect(withValues(text, { A: 'x#$&', C: undefined, E: '8' })).toBe("# mine\nA='x#$&'\nAB=2\n# A=3\nD=7\nE=8\n");
  });

  it('lets no value start another line', () => {
    expect(() => withValues('', { A: '1\nB=2' })).toThrow('line break');
  });
});
