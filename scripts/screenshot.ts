// Makes the README's picture: the page of the demo's run, as the server shows it.
import '../test/support/loopback-only.cjs';
import { fileURLToPath } from 'node:url';
import { playStory } from '../demo/story.js';
import { launchBrowser } from '../test/support/browser.js';

const PICTURE = fileURLToPath(new URL('../docs/images/run.png', import.meta.url));
const WIDTH = 1120;
const MARGIN = 11;

const say = (text: string) => process.stdout.write(`${text}\n`);
const browser = await launchBrowser();
const { runUrl, stop } = await playStory(say, new AbortController().signal);
try {
  const page = await browser.newPage({ viewport: { width: WIDTH, height: 1400 }, deviceScaleFactor: 1.5 });
  await page.goto(runUrl);
  const last = await page.getByRole('region', { name: 'The fix', exact: true }).locator('.diff').first().boundingBox();
  if (!last) throw new Error('The page shows no fix.');
  await page.screenshot({ path: PICTURE, clip: { x: 0, y: 0, width: WIDTH, height: last.y + last.height + MARGIN } });
  say(`Wrote ${PICTURE}`);
} finally {
  await Promise.all([browser.close(), stop()]);
}
