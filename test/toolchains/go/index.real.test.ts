import { it } from '@jest/globals';
import { describeNeeding } from '../../support/needs.js';
import { verifiesFixture } from '../../support/toolchain-story.js';

describeNeeding('go', 'a Go module', () => {
  it('goes from an issue to a verified fix', () => verifiesFixture('go'), 900_000);
});
