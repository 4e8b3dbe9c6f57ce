import { posix } from 'node:path';
import { isTestSide } from '../../toolchains/test-side.js';
import type { Evidence, Findings } from './signal.js';

/** A bug that shows in one file is often in what that file uses, in its users, or next door. */
export function neighbours({ files }: Evidence, leaders: ReadonlyMap<string, number>): Findings {
  const findings: Findings = new Map();
  for (const [leader, share] of leaders) {
    const { imports = [], importedBy = [] } = files.get(leader) ?? {};
    const folder = posix.dirname(leader);
    const circles = [
      { paths: imports, why: `is imported by ${leader}` },
      { paths: importedBy.filter((path) => !isTestSide(path)), why: `imports ${leader}` },
      { paths: [...files.keys()].filter((path) => posix.dirname(path) === folder), why: `lies beside ${leader}` },
    ];
    for (const { paths, why } of circles) {
      for (const path of paths.filter((each) => each !== leader)) {
        const finding = findings.get(path) ?? { strength: 0, why };
        finding.strength += share / Math.sqrt(paths.length) / circles.length;
        findings.set(path, finding);
      }
    }
  }
  return findings;
}
