import semver from 'semver';
import type { Project } from './project.js';

/** The version in `.<tool>-version` or `.tool-versions`: digits and dots only, so it is safe in an image's name. */
export async function pinnedVersion(project: Project, tool: string): Promise<string | undefined> {
  const version = String.raw`(?:c?${tool}[-@]?)?(\d+\.\d+(?:\.\d+)?)\b`;
  return (
    new RegExp(`^\\s*${version}`, 'm').exec(await project.text(`.${tool}-version`))?.[1] ??
    new RegExp(`^${tool}\\s+${version}`, 'm').exec(await project.text('.tool-versions'))?.[1]
  );
}

/**
 * The first of these minor versions that a constraint allows, as pip, Poetry, RubyGems or Composer writes one.
 * A constraint that allows none of them, or cannot be read, gives the first.
 */
export function firstAllowed(versions: readonly [string, ...string[]], constraint: string): string {
  const alternatives = constraint.split(/\|+/).map((text) => [...text.matchAll(/([<>=!~^]*)\s*v?(\d[\d.*]*)/g)]);
  const isAllowed = (version: string) =>
    alternatives.some((terms) => terms.every(([, operator = '', bound = '']) => allows(operator, bound, version)));
  return versions.find(isAllowed) ?? versions[0];
}

function allows(operator: string, bound: string, version: string): boolean {
  if (operator === '!=') return bound !== `${version}.*`;
  // `~> 3.1` lets the minor version grow, and `~> 3.1.2` only the patch.
  const pessimistic = bound.split('.').length > 2 ? '~' : '^';
  const range = semver.validRange(operator.replace(/^~[>=]$/, pessimistic).replace(/^=+$/, '') + bound);
  return range === null || semver.intersects(range, `${version}.x`);
}
