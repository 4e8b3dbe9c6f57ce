/** How one library says each check. The arguments are code. */
export interface AssertionStyle {
  same(subject: string, value: string): string;
  alike(subject: string, value: string): string;
  truthy(subject: string): string;
  near?(subject: string, value: string, places: number): string;
  throws(action: string, error: string | null): string;
  rejects?(action: string, error: string | null): string;
  /** For runners that fail a test with no assertion. */
  passed?: string;
}

const call =
  (name: string) =>
  (...values: (string | null)[]) =>
    `${name}(${values.filter(Boolean).join(', ')})`;
const matcher =
  (name: string) =>
  (subject: string, value: string | null = '') =>
    `expect(${subject}).${name}(${value ?? ''})`;

export const EXPECT: AssertionStyle = {
  same: matcher('toBe'),
  alike: matcher('toEqual'),
  truthy: matcher('toBeTruthy'),
  near: (subject, value, places) => matcher('toBeCloseTo')(subject, `${value}, ${places}`),
  throws: matcher('toThrow'),
  rejects: (action, error) => `await ${matcher('rejects.toThrow')(action, error)}`,
};

export const CHAI_EXPECT: AssertionStyle = {
  same: matcher('to.equal'),
  alike: matcher('to.deep.equal'),
  truthy: (subject) => `expect(${subject}).to.be.ok`,
  near: (subject, value, places) => matcher('to.be.closeTo')(subject, `${value}, 1e-${places}`),
  throws: matcher('to.throw'),
};

export const CHAI_ASSERT: AssertionStyle = {
  same: call('assert.strictEqual'),
  alike: call('assert.deepEqual'),
  truthy: call('assert.ok'),
  throws: call('assert.throws'),
};

export const ASSERT: AssertionStyle = {
  ...CHAI_ASSERT,
  alike: call('assert.deepStrictEqual'),
  rejects: (action, error) => `await ${call('assert.rejects')(action, error)}`,
};

export const STRICT_ASSERT: AssertionStyle = { ...ASSERT, same: call('assert.equal'), alike: call('assert.deepEqual') };

export const AVA: AssertionStyle = {
  same: call('t.is'),
  alike: call('t.deepEqual'),
  truthy: call('t.truthy'),
  throws: (action, error) => call('t.throws')(action, error && `{ instanceOf: ${error} }`),
  rejects: (action, error) => `await ${call('t.throwsAsync')(action, error && `{ instanceOf: ${error} }`)}`,
  passed: 't.pass()',
};

export const TAPE: AssertionStyle = {
  same: call('t.equal'),
  alike: call('t.deepEqual'),
  truthy: call('t.ok'),
  throws: call('t.throws'),
  passed: 't.pass()',
};
