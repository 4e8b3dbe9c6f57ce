import { posix } from 'node:path';
import { z } from 'zod';
import { titled } from '../../core/text.js';
import { parseToml } from '../documents.js';
import { pinnedVersion } from '../interpreter-version.js';
import type { Project } from '../project.js';
import { readWorkspaces, type Workspace } from './crates.js';

/** The minor version for projects that any recent Rust can build. */
const DEFAULT_VERSION = 95;
const RELEASE = /^1\.(\d{1,3})(\.\d{1,2})?$/;
const PREVIEW = /^(nightly|beta)(-\d{4}-\d\d-\d\d)?$/;

/** Holds the variables that name the compiler which the install chose. */
export const CHOICE_FILE = '"$HOME/.rust-choice"';

const toolchainFileSchema = z.object({ toolchain: z.object({ channel: z.string() }) });

export async function chooseImage(project: Project): Promise<string> {
  const workspaces = await readWorkspaces(project);
  const pinned = (await findChannel(project, workspaces)) ?? (await pinnedVersion(project, 'rust')) ?? '';
  if (RELEASE.test(pinned)) return `rust:${pinned}`;
  const minimums = workspaces
    .flatMap((root) => [root.manifest.workspace?.package, ...root.members.map(({ manifest }) => manifest.package)])
    .map((table) => Number(RELEASE.exec(table?.['rust-version'] ?? '')?.[1] ?? 0));
  return `rust:1.${Math.max(DEFAULT_VERSION, ...minimums)}`;
}

/**
 * Left to itself, rustup would fetch all that a toolchain file lists, into a folder that no snapshot holds. So the
 * compiler is named outright: one that is there, or else one that can be had in HOME, or else the default.
 */
export async function compilerCommands(project: Project, workspaces: readonly Workspace[]): Promise<string[]> {
  const channel = await findChannel(project, workspaces);
  if (channel === null) return [];
  const choose = (variables: string) => `echo "export ${variables}" >${CHOICE_FILE}`;
  const useDefault = choose('RUSTUP_TOOLCHAIN=$(rustup default | cut -d" " -f1)');
  const start = 'command -v rustup >/dev/null || exit 0; cd /';
  if (!RELEASE.test(channel) && !PREVIEW.test(channel)) return [titled('rustup default', `${start}; ${useDefault}`)];
  const listed = `^${channel.replaceAll('.', '\\.')}(\\.[0-9]+)?-[a-z][^ ]*`;
  const fetch = `RUSTUP_HOME="$HOME/.rustup" rustup toolchain install ${channel} --profile minimal --no-self-update`;
  return [
    titled(
      `rustup toolchain install ${channel}`,
      `${start}; if name=$(rustup toolchain list | grep -oE -m1 '${listed}'); then ${choose('RUSTUP_TOOLCHAIN=$name')}; ` +
        `elif ${fetch}; then ${choose(`RUSTUP_HOME=\\"\\$HOME/.rustup\\" RUSTUP_TOOLCHAIN=${channel}`)}; ` +
        `else ${useDefault}; fi`,
    ),
  ];
}

/** `null` without a toolchain file. */
async function findChannel(project: Project, workspaces: readonly Workspace[]): Promise<string | null> {
  const path = [workspaces[0]?.folder ?? '', '']
    .flatMap((folder) => ['rust-toolchain', 'rust-toolchain.toml'].map((name) => posix.join(folder, name)))
    .find(project.has);
  if (!path) return null;
  const text = await project.text(path);
  return toolchainFileSchema.safeParse(parseToml(text)).data?.toolchain.channel ?? text.trim();
}
