import { describe } from '@jest/globals';

type Need =
  | 'docker'
  | 'services'
  | 'bubblewrap'
  | 'chromium'
  | 'openapi'
  /** PostgreSQL's server programs. */
  | 'postgres'
  /** The package registries that this machine's package managers use. */
  | 'registries'
  | 'curl'
  /** llama.cpp's server and a tiny model. */
  | 'llama'
  | 'pytest'
  /** Python's module of that name. */
  | 'pty'
  | 'go'
  | 'cargo'
  | 'maven'
  | 'gradle'
  | 'cmake'
  | 'ruby'
  | 'php';

const missing: Partial<Record<Need, string>> = JSON.parse(process.env.PATCHPILOT_TEST_MISSING ?? '{}');

/** An image with Node, Python and pytest. */
export const TEST_IMAGE = process.env.PATCHPILOT_TEST_IMAGE ?? '';

/** That image with `docker-registry` and PostgreSQL, which it starts as the official image would. */
export const SERVICES_IMAGE = process.env.PATCHPILOT_TEST_SERVICES_IMAGE ?? '';

/** `describe`, skipped with the reason in its title where the machine lacks something. */
export function describeNeeding(needs: Need | Need[], title: string, body: () => void): void {
  const need = [needs].flat().find((some) => missing[some]);
  if (need) describe.skip(`${title} (needs ${need}: ${missing[need]})`, body);
  else describe(title, body);
}
