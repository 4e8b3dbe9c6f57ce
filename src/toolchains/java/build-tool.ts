import { readFile } from 'node:fs/promises';
import { assetUrl } from '../../core/assets.js';
import type { Project } from '../project.js';
import type { Toolchain } from '../toolchain.js';

export interface BuildTool extends Required<Pick<Toolchain, 'image' | 'install' | 'packages'>> {
  testCommand(project: Project): Promise<string>;
}

/** The files of this name that build the project, and are not samples among a module's sources. */
export function buildFiles(project: Project, name: RegExp): string[] {
  return project.paths.filter((path) => name.test(path) && !/(^|\/)src\/(test|it|main\/resources)\//.test(path));
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** Has a wrapper download its version of the tool, which the profile puts on PATH. If it cannot, the image's is used. */
export function wrapperCommands(project: Project, wrapper: string): string[] {
  return project.has(wrapper) ? [`sh ./${wrapper} --version || true`] : [];
}

export function installScript(name: string): Promise<string> {
  return readFile(assetUrl(`install/${name}`), 'utf8');
}
