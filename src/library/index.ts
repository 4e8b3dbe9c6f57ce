import type * as Api from './api.js';

// The work is imported on use, so that importing the library loads nothing and changes nothing.

export const run: typeof Api.run = async (options) => (await import('./run.js')).run(options);

export const verify: typeof Api.verify = async (options) => (await import('./verify.js')).verify(options);
