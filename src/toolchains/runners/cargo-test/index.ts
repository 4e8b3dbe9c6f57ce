import type { Runner } from '../runner.js';
import { readBuild } from './build.js';
import { readDocTests, readHarness, readProgram } from './programs.js';
import { parseReports } from './report.js';

const READERS = new Map([
  ['build', readBuild],
  ['harness', readHarness],
  ['program', readProgram],
  ['doc', readDocTests],
]);

export const cargoTest: Runner = {
  name: 'cargo-test',
  probes: ['wrap/cargo.sh', 'cargo/report.sh', 'cargo/run.sh', 'cargo/rustdoc.sh'],
  programs: ['cargo'],
  read(texts, { output }) {
    const reports = parseReports(texts);
    const findings = reports.flatMap((report) => READERS.get(report.kind)?.(report) ?? []);
    // Cargo that ends well may still have run tests out of sight, as it does for another target's runner.
    const foundNothing = reports.some(({ exitCode }) => exitCode === 0) && !/^test .* \.\.\. /m.test(output);
    return findings.length > 0 || foundNothing ? findings : null;
  },
};
