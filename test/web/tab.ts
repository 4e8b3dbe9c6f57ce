import { expect } from '@jest/globals';
import axe from 'axe-core';
import type { Browser, Page } from 'playwright-core';
import { whenTestEnds } from '../support/cleanup.js';

const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 360, height: 740 };
const PATIENCE_MS = 120_000;

/** The browser reports these by itself. Tests bring them about on purpose, and check what the page makes of them. */
const FAILED_REQUEST = /^Failed to load resource/;

/** A browser of its own, with no cookie. The test fails on any dialog, foreign request, or error in the console. */
export async function openTab(browser: Browser, address: string): Promise<Page> {
  const context = await browser.newContext({ viewport: DESKTOP, reducedMotion: 'reduce', baseURL: address });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => {
    faults.push(`A script opened a dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  page.on('request', (request) => {
    if (!/^(http:\/\/127\.0\.0\.1:|data:)/.test(request.url())) faults.push(`The page asked for ${request.url()}`);
  });
  page.on('console', (message) => {
    const isOfApi = FAILED_REQUEST.test(message.text()) && message.location().url.includes('/api/');
    if (['error', 'warning'].includes(message.type()) && !isOfApi) faults.push(message.text());
  });
  whenTestEnds(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(address);
  return page;
}

export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
export const heading = (page: Page, name: string) => page.getByRole('heading', { name, exact: true });
export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

async function violations(page: Page, options: axe.RunOptions): Promise<string[]> {
  const asked = JSON.stringify({ ...options, resultTypes: ['violations'] });
  const found = await page.evaluate<axe.Result[]>(`axe.run(${asked}).then((result) => result.violations)`);
  return found.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}

/** What axe finds, of any gravity, in the light theme on a desktop and in the dark one on a phone. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const inLight = await violations(page, {});
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.setViewportSize(PHONE);
  const inDark = await violations(page, {});
  const width = await page.evaluate<number>('document.documentElement.scrollWidth');
  await page.emulateMedia({ colorScheme: 'light' });
  await page.setViewportSize(DESKTOP);
  return [...inLight, ...inDark, ...(width > PHONE.width ? [`On a phone, the page is ${width} pixels wide.`] : [])];
}

export async function download(page: Page, name: string): Promise<{ name: string; path: string }> {
  const [file] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name, exact: true }).click(),
  ]);
  return { name: file.suggestedFilename(), path: await file.path() };
}
