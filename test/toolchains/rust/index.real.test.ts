import { it } from '@jest/globals';
import { describeNeeding } from '../../support/needs.js';
import { registryHosts } from '../../support/registries.mjs';
import { verifiesFixture } from '../../support/toolchain-story.js';

describeNeeding(['cargo', 'registries'], 'a cargo workspace with no lock file', () => {
  it(
    'goes from an issue to a verified fix whose test is inside the source file',
    () => verifiesFixture('rust', { PATCHPILOT_INSTALL_HOSTS: registryHosts() }),
    900_000,
  );
});
