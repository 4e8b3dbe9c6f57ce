import { readFile, realpath, stat } from 'node:fs/promises';
import { relative, sep } from 'node:path';
import { folderSource, type Overlay } from '../../adapters/git/folder.js';
import { hashCases } from '../../core/cases.js';
import { MAX_CASES_BYTES, parseCases } from '../../core/cases-file.js';
import { hasCode, PatchPilotError } from '../../core/errors.js';
import { hashPatch, MAX_PATCH_BYTES, type Patch } from '../../core/patch.js';
import { isTreePath } from '../../core/paths.js';
import type { Audit } from '../../verify/audit.js';

interface AuditFolder {
  audit: Audit | undefined;
  auditHash: string | null;
  /** Takes the audit out of the repository's copy, if it lies inside: the agent must not find it there. */
  hidden: Overlay;
}

/** A folder of hidden tests, or a file of hidden cases. */
export async function readAudit(
  path: string | undefined,
  repository: string,
  signal: AbortSignal,
): Promise<AuditFolder> {
  if (path === undefined) return { audit: undefined, auditHash: null, hidden: [] };
  const found = await stat(path).catch(() => null);
  if (!found)
    throw new PatchPilotError('usage', `There is no audit at ${path}.`, 'Name a folder of tests, or a file of cases.');
  const within = relative(await realpath(repository), await realpath(path)).replaceAll(sep, '/');
  if (found.isFile()) return readAuditCases(path, found.size, within);
  if (/^(\.\.\/?)*$/.test(within)) {
    throw new PatchPilotError(
      'usage',
      `The audit folder ${path} holds the whole repository.`,
      'Name a folder with only the hidden tests.',
    );
  }

  const tree = await folderSource(path)(signal).catch((cause) => {
    if (!hasCode(cause, 'repository_empty')) throw cause;
    const remedy = 'Put the hidden tests in it, named and placed as those of the repository are.';
    throw new PatchPilotError('usage', `The audit folder ${path} holds no files.`, remedy, { cause });
  });
  const files: Patch = [];
  try {
    if ([...tree.entries.values()].reduce((sum, { size }) => sum + size, 0) > MAX_PATCH_BYTES) {
      throw new PatchPilotError(
        'usage',
        `${path} holds more than ${MAX_PATCH_BYTES / 2 ** 20} MB.`,
        'Keep only the hidden tests in it.',
      );
    }
    for await (const { path: name, ...after } of tree.files()) files.push({ path: name, before: null, after });
  } finally {
    await tree.dispose();
  }
  const folder = isTreePath(within) ? within : null;
  const hidden = folder ? files.map((file) => ({ path: `${folder}/${file.path}`, after: null })) : [];
  return { audit: { files, folder }, auditHash: hashPatch(files), hidden };
}

async function readAuditCases(path: string, size: number, within: string): Promise<AuditFolder> {
  if (size > MAX_CASES_BYTES)
    throw new PatchPilotError('usage', `${path} is larger than ${MAX_CASES_BYTES / 2 ** 20} MB.`, 'Keep fewer cases.');
  const cases = parseCases(await readFile(path), path);
  const hidden = isTreePath(within) ? [{ path: within, after: null }] : [];
  return { audit: { cases }, auditHash: hashCases(cases), hidden };
}
