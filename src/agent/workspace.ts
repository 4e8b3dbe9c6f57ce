import { posix } from 'node:path';
import { hasCode } from '../core/errors.js';
import { type FileState, MAX_PATCH_BYTES, type Patch, pathsOf, toPatch } from '../core/patch.js';
import { isTreePath, linkDestination, parentFolders } from '../core/paths.js';
import type { EditApprover } from '../core/ports/publisher.js';
import type { Sandbox } from '../core/ports/sandbox.js';
import type { BaseTree } from '../core/ports/source.js';
import type { Redact } from '../core/redact.js';
import type { CommandResult } from '../core/test-run.js';
import { shellQuote } from '../core/text.js';
import { InstallFailure } from '../setup/install.js';
import { type Changes, collectChanges } from './changes.js';
import { Refusal } from './tools/tool.js';

const MAX_LINKS = 8;

export interface WorkspaceOptions {
  tree: BaseTree;
  sandbox: Sandbox;
  /** What the sandbox already holds on top of the base. */
  applied: Patch;
  /** What installing the dependencies put into the workspace. */
  leftovers: readonly string[];
  /** Follows the workspace's manifests. False where PatchPilot does not manage the dependencies. */
  install(patch: Patch): Promise<boolean>;
  commandTimeoutMs: number;
  redact: Redact;
  whyProtected(path: string): string | null;
  /** Where a person is asked about each edit. */
  approve?(edit: Patch): ReturnType<EditApprover>;
  onCommand(purpose: string, command: string, result: CommandResult): Promise<void>;
}

/** The repository as the agent's tools see it. Everything here happens inside the sandbox. */
export class Workspace {
  private lastCommand: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly options: WorkspaceOptions,
    private readonly written = new Set(pathsOf(options.applied)),
  ) {}

  /** The same workspace, for edits that were approved once already. */
  unasked(): Workspace {
    return new Workspace({ ...this.options, approve: undefined }, this.written);
  }

  async run(purpose: string, command: string, timeoutMs = Number.POSITIVE_INFINITY): Promise<CommandResult> {
    const { sandbox, commandTimeoutMs, onCommand, redact } = this.options;
    // Calls that run together still take turns at the sandbox's one shell.
    const running = this.lastCommand.then(() =>
      sandbox.exec(command, { timeoutMs: Math.min(timeoutMs, commandTimeoutMs) }),
    );
    this.lastCommand = running.catch(() => {});
    const result = await running;
    await onCommand(purpose, command, result);
    // Tools shorten the output, and the log would not recognise half a secret.
    return { ...result, output: redact(result.output) };
  }

  /** The path from the root of the tree, which is `.`, however the model spelled it. */
  normalize(given: string): string {
    const root = this.options.sandbox.workspace.path;
    const path = posix.relative(root, posix.resolve(root, given)) || '.';
    if (path !== '.' && !isTreePath(path)) throw new Refusal(`${given} is outside the repository's files.`);
    return path;
  }

  /** Follows links while they stay in the tree, so that an edit changes the file and the link stays a link. */
  async find(given: string): Promise<{ path: string; file: FileState | null }> {
    let path = this.normalize(given);
    for (let links = 0; links < MAX_LINKS; links++) {
      if (path === '.') throw new Refusal(`${given} is a folder.`);
      const link = await this.firstLinkIn(path);
      if (!link.target) return { path, file: link.file };
      const destination = linkDestination(link.path, link.target);
      if (!destination) throw new Refusal(`${link.path} is a link that leads outside the repository's files.`);
      path = posix.join(destination, path.slice(link.path.length));
    }
    throw new Refusal(`${given} is a link that leads in a circle.`);
  }

  async read(given: string): Promise<{ path: string; file: FileState }> {
    const { path, file } = await this.find(given);
    if (file) return { path, file };
    const viaLink = path === this.normalize(given) ? '' : ` It is a link to ${path}, which is missing.`;
    throw new Refusal(`There is no file at ${given}.${viaLink}`);
  }

  /** Writing replaces whatever is in the way, so a new file must not stand on a folder, or under a file. */
  async checkRoomFor(path: string): Promise<void> {
    const quoted = (some: string) => shellQuote(`./${some}`);
    const tests = parentFolders(path).map((parent) => `[ -f ${quoted(parent)} ] || [ -L ${quoted(parent)} ]`);
    const { exitCode } = await this.run('write_file', [`[ -d ${quoted(path)} ]`, ...tests].join(' || '));
    if (exitCode === 0) throw new Refusal(`${path} is a folder, or lies under a file or a link.`);
  }

  /** All of the changes, or none. */
  async edit(patch: Patch): Promise<void> {
    const reason = pathsOf(patch).map(this.options.whyProtected).find(Boolean);
    if (reason) throw new Refusal(reason);
    await this.askApproval(patch);
    await this.write(patch);
    for (const path of pathsOf(patch)) this.written.add(path);
  }

  /** A command can edit files too. Where edits need approval, one that is refused is undone. */
  async runForAgent(command: string, timeoutMs: number): Promise<CommandResult> {
    if (!this.options.approve) return this.run('agent', command, timeoutMs);
    const earlier = await this.changesOrNone();
    const result = await this.run('agent', command, timeoutMs);
    const edit = patchBetween(earlier, await this.changesOrNone());
    await this.askApproval(edit).catch(async (error) => {
      await this.write(reversed(edit));
      throw error;
    });
    return result;
  }

  async askApproval(edit: Patch): Promise<void> {
    const answer = edit.length > 0 ? await this.options.approve?.(edit) : undefined;
    if (answer?.kind !== 'refused') return;
    const words = answer.words.trim() && ` They said: ${answer.words.trim()}`;
    throw new Refusal(`The user refused this edit, so the files are as they were.${words}`);
  }

  /** @param include files that commands made, and that belong in the patch although they look generated */
  changes(include: readonly string[] = []): Promise<Changes> {
    for (const path of include) this.written.add(this.normalize(path));
    const { tree, sandbox, leftovers } = this.options;
    return collectChanges(tree, sandbox.workspace, this.written, leftovers);
  }

  async install(): Promise<void> {
    const isInstalled = await this.options.install((await this.changes()).patch).catch((error) => {
      throw error instanceof InstallFailure
        ? new Refusal(this.options.redact(`${error.message}\n${error.output}`))
        : error;
    });
    if (!isInstalled) throw new Refusal('Dependencies cannot be changed here. Work with those that are installed.');
  }

  private async write(patch: Patch): Promise<void> {
    await this.options.sandbox.workspace.write(patch).catch((error) => {
      throw hasCode(error, 'patch_invalid') ? new Refusal(`${error.message} ${error.remedy}`) : error;
    });
  }

  /** Changes that are too large to collect cannot be handed in either, and a command must be able to delete them. */
  private changesOrNone(): Promise<Patch> {
    return this.changes().then(
      ({ patch }) => patch,
      (error) => (error instanceof Refusal ? [] : Promise.reject(error)),
    );
  }

  private async firstLinkIn(path: string): Promise<{ path: string; target?: string; file: FileState | null }> {
    const { tree, sandbox } = this.options;
    const linkedFolder = parentFolders(path).find((folder) => tree.entries.get(folder)?.mode === '120000');
    const found = await sandbox.workspace.read(linkedFolder ?? path, MAX_PATCH_BYTES);
    if (found?.mode === '120000') return { path: found.path, target: found.bytes?.toString(), file: null };
    const file = linkedFolder ? await sandbox.workspace.read(path, MAX_PATCH_BYTES) : found;
    if (file && !file.bytes) throw new Refusal(`${path} is larger than ${MAX_PATCH_BYTES / 2 ** 20} MB.`);
    return { path, file: file?.bytes ? { mode: file.mode, bytes: file.bytes } : null };
  }
}

const reversed = (patch: Patch): Patch =>
  patch.map(({ path, before, after }) => ({ path, before: after, after: before }));

/** What leads from one patch of a base to another. */
function patchBetween(from: Patch, to: Patch): Patch {
  const earlier = new Map(from.map(({ path, after }) => [path, after]));
  const changes = to.map((change) =>
    earlier.has(change.path) ? { ...change, before: earlier.get(change.path) ?? null } : change,
  );
  return toPatch([...reversed(from), ...changes]);
}
