import { isTestSide } from '../../toolchains/test-side.js';
import type { Evidence, Findings } from './signal.js';

/** A bug that shows in one file is often in what that file uses, or needs a change in its users. */
export function neighbours({ files }: Evidence, leaders: ReadonlyMap<string, number>): Findings {
  const findings: Findings = new Map();
  for (const [leader, share] of leaders) {
    const { imports = [], importedBy = [] } = files.get(leader) ?? {};
    const sides = [
      { paths: imports, why: `is imported by ${leader}` },
      { paths: importedBy.filter((path) => !isTestSide(path)), why: `imports ${leader}` },
    ];
    for (const { paths, why } of sides) {
      for (const path of paths) {
        const finding = findings.get(path) ?? { strength: 0, why };
        finding.strength += share / 2 / Math.sqrt(paths.length);
        findings.set(path, finding);
      }
    }
  }
  return findings;
}
