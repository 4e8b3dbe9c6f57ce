import { z } from 'zod';

export const problemSchema = z
  .object({ error: z.object({ code: z.string(), message: z.string(), remedy: z.string() }) })
  .meta({ id: 'Problem' });
export type Problem = z.infer<typeof problemSchema>;

export const signInSchema = z.object({ token: z.string().max(4096) });
export type SignIn = z.infer<typeof signInSchema>;

const exampleSchema = z.object({
  id: z.string(),
  title: z.string(),
  description: z.string(),
  language: z.string(),
});
export type Example = z.infer<typeof exampleSchema>;

const demoSchema = z.object({
  providers: z.array(z.object({ id: z.string(), title: z.string(), defaultModel: z.string().nullable() })),
  limits: z.object({
    files: z.int(),
    bytes: z.int().describe('Of all files together.'),
    runsPerHour: z.int(),
    runSeconds: z.int(),
    keptMinutes: z.int().describe('After that, a run is forgotten.'),
  }),
});

export const sessionSchema = z
  .object({
    role: z.enum(['operator', 'visitor']),
    version: z.string(),
    hasApp: z.boolean(),
    model: z.string().nullable().describe("The operator's model. Always null for a visitor."),
    sandbox: z.string().nullable().describe('Null if no code can run.'),
    sandboxProblem: problemSchema.shape.error.nullable().describe('Why no code can run. Only the operator is told.'),
    exampleSandbox: z
      .string()
      .nullable()
      .describe('For the examples. `local` if Docker is missing and none was chosen.'),
    folder: z.string().nullable().describe('Where the server was started. Only the operator is told.'),
    examples: z.array(exampleSchema),
    vendors: z.array(z.string()).describe('Those whose official domains are built in.'),
    demo: demoSchema.nullable().describe('What a visitor may ask for. Null for the operator.'),
  })
  .meta({ id: 'Session' });
export type Session = z.infer<typeof sessionSchema>;

export const registrationRequestSchema = z.object({
  publicUrl: z.url({ protocol: /^https?$/ }).describe('Where GitHub can reach this server.'),
  organization: z
    .string()
    .regex(/^[\w-]{1,39}$/)
    .optional(),
});
export type RegistrationRequest = z.infer<typeof registrationRequestSchema>;

export const registrationFormSchema = z.object({
  action: z.string().describe('The browser posts a form there, and GitHub sends it back to /setup?code=…&state=…'),
  manifest: z.string().describe("The value of that form's one field, `manifest`."),
});
export type RegistrationForm = z.infer<typeof registrationFormSchema>;

export const registrationCodeSchema = z.object({
  code: z.string().regex(/^[\w-]{1,200}$/),
  state: z.string().max(200),
});
export type RegistrationCode = z.infer<typeof registrationCodeSchema>;

export const registeredAppSchema = z.object({
  name: z.string(),
  installUrl: z.string(),
  envFile: z.string().describe('It holds the credentials, which the server reads at its next start.'),
});
export type RegisteredApp = z.infer<typeof registeredAppSchema>;
