import { GitHubError } from './retries.js';

/** GitHub said no, and would say so again. */
export const isRefusal = (error: unknown): error is GitHubError => error instanceof GitHubError && !error.isTransient;
