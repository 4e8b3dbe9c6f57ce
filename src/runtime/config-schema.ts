import { z } from 'zod';
import { isTreePath } from '../core/paths.js';
import { BUILD_CHOICES } from '../core/task.js';

const MAX_SERVICES = 8;
/** The sandbox's own, or the probes'. */
const RESERVED_VARIABLE = /^(HOME|PATH|PATCHPILOT_.*)$/;

const text = (error: string) => z.string({ error }).trim().min(1, { error });
const oneOrMore = (error: string) => z.union([z.array(text(error)), text(error).transform((one) => [one])], { error });
const command = text('must be a shell command');
const image = text('must be the name of a Docker image').regex(/^\S+$/, {
  error: 'must be the name of a Docker image',
});

/** Keys in any letter case. */
const section = <Shape extends z.ZodRawShape>(shape: Shape, error: string) =>
  z.preprocess(
    (value) =>
      typeof value === 'object' && value !== null && !Array.isArray(value)
        ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key.toLowerCase(), inner]))
        : value,
    z.strictObject(shape, {
      error: (issue) => (issue.code === 'unrecognized_keys' ? `there are ${Object.keys(shape).join(', ')}` : error),
    }),
  );

const variables = (isAllowed: (name: string) => boolean) =>
  z.record(
    z.string().refine((name) => /^[A-Za-z_]\w*$/.test(name) && isAllowed(name)),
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
  { image, env: variables(() => true).nullish(), ready: command.nullish() },
  'must hold `image`, and may hold `env` and `ready`',
);

const attempts = 'must be a whole number of at least 1';

/** Every value arrives as the text that was typed, so that `1.10` and `007` stay as they are. */
export const configSchema = section(
  {
    image: image.nullish(),
    dockerfile: text('must be the path of a file in the repository')
      .transform((path) => path.replace(/^\.?\//, ''))
      .refine(isTreePath, { error: 'must be the path of a file in the repository' })
      .nullish(),
    setup: oneOrMore('must be a shell command, or a list of them').nullish(),
    test: command.nullish(),
    lint: command.nullish(),
    build: z
      .preprocess(
        (value) => String(value).toLowerCase(),
        z.enum(BUILD_CHOICES, { error: `must be one of ${BUILD_CHOICES.join(', ')}` }),
      )
      .nullish(),
    env: variables((name) => !RESERVED_VARIABLE.test(name)).nullish(),
    services: z
      .record(z.string().regex(/^\w[\w.-]{0,62}$/), service, {
        error: (issue) =>
          issue.code === 'invalid_key'
            ? 'needs a name of letters, digits and dashes'
            : 'must name each service, with its `image` indented below',
      })
      .refine((all) => Object.keys(all).length <= MAX_SERVICES, { error: `may hold ${MAX_SERVICES} at most` })
      .nullish(),
    protected: oneOrMore('must be a list of paths or .gitignore patterns').nullish(),
    attempts: text(attempts)
      .regex(/^0*[1-9]\d*$/, { error: attempts })
      .transform(Number)
      .nullish(),
  },
  'the file must hold `key: value` lines',
);
export type RepositoryConfig = z.infer<typeof configSchema>;
