import semver from 'semver';
import type { Project } from '../project.js';
import { readManifest } from './manifest.js';

const DEFAULT_IMAGE = 'node:22-bookworm';

/** The long-term releases, in the order in which a range gets them. */
const PREFERRED = ['22', '24', '20', '26', '18', '16', '14', '12', '10', '8'];
const CODE_NAMES = 'argon boron carbon dubnium erbium fermium gallium hydrogen iron jod krypton'.split(' ');

export async function imageOf(project: Project): Promise<string> {
  const { volta, engines } = await readManifest(project);
  const pins = [
    await project.text('.nvmrc'),
    await project.text('.node-version'),
    /^node(?:js)?[ \t]+(\S+)/m.exec(await project.text('.tool-versions'))?.[1],
    volta.node,
  ];
  const version = pins.map(pinnedVersion).find(Boolean) ?? versionWithin(engines.node ?? '');
  return version && version !== PREFERRED[0] ? `node:${version}` : DEFAULT_IMAGE;
}

/** Nothing for a moving target such as `lts/*`. */
function pinnedVersion(pin = ''): string | undefined {
  const word = pin.replace(/#.*/g, '').trim().toLowerCase();
  const release = CODE_NAMES.indexOf(word.replace(/^lts[/-]/, ''));
  return release === -1 ? /^v?(\d{1,2}(?:\.\d{1,3}){0,2})(?:\.x)*$/.exec(word)?.[1] : String(4 + 2 * release);
}

/** A tag with fewer numbers stands for the newest release that starts with them. */
function versionWithin(range: string): string | undefined {
  const lowest = semver.validRange(range) && semver.minVersion(range);
  if (!lowest) return undefined;
  const { major, minor, patch } = lowest;
  const newestOf = (tag: string) => `${tag}.999.999`.split('.', 3).join('.');
  const tags = [...PREFERRED, `${major}`, `${major}.${minor}`, `${major}.${minor}.${patch}`];
  return tags.find((tag) => semver.satisfies(newestOf(tag), range));
}
