import { z } from 'zod';
import { nearest } from '../../core/nearest.js';
import { isTreePath } from '../../core/paths.js';
import { BUILD_CHOICES } from '../../core/task.js';

const MAX_SERVICES = 8;
const VARIABLE = /^[A-Za-z_]\w*$/;
/** Not the sandbox's own, nor the probes'. */
const UNRESERVED_VARIABLE = /^(?!(?:HOME|PATH)$|PATCHPILOT_)[A-Za-z_]\w*$/;
/** The rules of `git check-ref-format --branch`. */
const BRANCH = /^(?![-/.]|HEAD$)(?![\s\S]*(?:\.\.|\/[/.]|@\{|\.lock(?:\/|$)|[/.]$))[^\0- ~^:?*[\\\x7f]+$/;

const text = (error: string, pattern = /\S/) => z.string({ error }).trim().regex(pattern, { error });
const oneOrMore = (error: string) => z.union([z.array(text(error)), text(error).transform((one) => [one])], { error });
const command = text('must be a shell command');
const image = text('must be the name of a Docker image', /^\s*\S+\s*$/);

/** A key may be left out, or left empty. Editors show the description. */
const setting = <Value extends z.ZodType>(value: Value, description: string) => value.nullish().describe(description);

/** Keys in any letter case. */
const section = <Shape extends z.ZodRawShape>(shape: Shape, error: string) =>
  z.preprocess(
    (value) =>
      typeof value === 'object' && value !== null && !Array.isArray(value)
        ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key.toLowerCase(), inner]))
        : value,
    z.strictObject(shape, {
      error: (issue) => (issue.code === 'unrecognized_keys' ? suggestKey(issue.keys, Object.keys(shape)) : error),
    }),
  );

function suggestKey([unknown = '']: readonly string[], keys: readonly string[]): string {
  const meant = nearest(unknown, keys) ?? keys.find((key) => unknown.split(/[-_ ]/).includes(key));
  return meant ? `did you mean \`${meant}\`?` : `there are ${keys.join(', ')}`;
}

const variables = (name: RegExp) =>
  z.record(
    z.string().regex(name),
    z
      .string({ error: 'must be text' })
      .regex(/^[^\0]*$/, { error: 'must be text' })
      .nullable()
      .transform((value) => value ?? ''),
    {
      error: (issue) =>
        issue.code === 'invalid_key' ? 'is not a variable that can be set' : 'must hold `NAME: value` lines',
    },
  );

const service = section(
  {
    image: image.describe("The service's Docker image."),
    env: setting(variables(VARIABLE), "Environment variables for the service's container."),
    ready: setting(command, "A shell command that succeeds in the service's container once the service is ready."),
  },
  'must hold `image`, and may hold `env` and `ready`',
);

const services = z
  .record(z.string().regex(/^\w[\w.-]{0,62}$/), service, {
    error: (issue) =>
      issue.code === 'invalid_key'
        ? 'needs a name of letters, digits and dashes'
        : 'must name each service, with its `image` indented below',
  })
  .refine((all) => Object.keys(all).length <= MAX_SERVICES, { error: `may hold ${MAX_SERVICES} at most` })
  .meta({ maxProperties: MAX_SERVICES });

const dockerfile = text('must be the path of a file in the repository')
  .meta({ not: { type: 'string', pattern: String.raw`(^|/)(\.\.|\.git)(/|$)|//|/$` } })
  .transform((path) => path.replace(/^\.?\//, ''))
  .refine(isTreePath, { error: 'must be the path of a file in the repository' });

const build = z.preprocess(
  (value) => String(value).toLowerCase(),
  z.enum(BUILD_CHOICES, { error: `must be one of ${BUILD_CHOICES.join(', ')}` }),
);

const attempts = text('must be a whole number of at least 1', /^0*[1-9]\d*$/)
  .meta({ type: ['integer', 'string'], minimum: 1 })
  .transform(Number);

/**
 * Every value arrives as the text that was typed, so that `1.10` and `007` stay as they are. A `meta` tells the
 * published JSON Schema what it cannot learn from a function.
 */
export const configSchema = section(
  {
    image: setting(image, "The Docker image in which the tests run. By default, one for the repository's language."),
    dockerfile: setting(
      dockerfile,
      'The path of a Dockerfile to build the image from, where the operator allows builds. `image` takes precedence.',
    ),
    setup: setting(
      oneOrMore('must be a shell command, or a list of them'),
      'The shell command, or list of commands, that installs the dependencies. Only this step has network.',
    ),
    test: setting(command, 'The shell command that builds the project and runs its tests, without network.'),
    lint: setting(command, 'A shell command that a fix must pass as well, such as a linter.'),
    build: setting(build, 'How C and C++ are built.'),
    env: setting(
      variables(UNRESERVED_VARIABLE),
      'Environment variables for set-up and tests. HOME, PATH and PATCHPILOT_* cannot be set.',
    ),
    services: setting(services, 'Containers that the tests need, such as a database, by name.'),
    protected: setting(
      oneOrMore('must be a list of paths or .gitignore patterns'),
      'Paths or .gitignore patterns that no fix may change.',
    ),
    attempts: setting(attempts, "How many fixes the model may try in one run. It cannot raise the operator's limit."),
    base: setting(
      text('must be the name of a branch', BRANCH),
      'The branch that fixes are made against, in place of the default branch. This file is still read from the default branch.',
    ),
  },
  'the file must hold `key: value` lines',
);
export type RepositoryConfig = z.infer<typeof configSchema>;
