import { expect, it } from '@jest/globals';
import { machineProxy } from '../../support/machine-proxy.js';
import { describeNeeding } from '../../support/needs.js';
import { localProvider } from '../../support/sandboxes.js';
import { verifiesFixture } from '../../support/toolchain-story.js';
import { baselineOf } from '../baseline.js';
import { statuses } from '../project.js';

describeNeeding('cargo', 'a cargo workspace', () => {
  it('goes from an issue to a verified fix whose test is inside the source file', () => verifiesFixture('rust'));
});

describeNeeding(['cargo', 'registries'], 'a crate with dependencies and no lock file', () => {
  it('runs the patched source offline, with a feature and a dependency that the patch adds', async () => {
    const manifest = '[package]\nname = "a"\nedition = "2021"\n[features]\nextra = []\n[dependencies]\nfnv = "1"\n';
    const source = (crate: string) => `#[cfg(feature = "extra")]\n#[test]\nfn uses_${crate}() { use ${crate} as _; }\n`;
    const { run } = await baselineOf(
      { 'Cargo.toml': manifest, 'src/lib.rs': source('fnv') },
      { 'Cargo.toml': `${manifest}matches = "0.1"\n`, 'src/lib.rs': source('matches') },
      localProvider({ proxy: machineProxy() }),
    );
    expect(statuses(run)).toEqual({ 'src/lib.rs::uses_matches': 'passed' });
  });
});
