import { z } from 'zod';
import { configSchema } from '../src/runtime/settings/config-schema.js';

/** The JSON Schema of `.github/patchpilot.yml`, in the draft that editors know best. */
export function configJsonSchema(): object {
  const schema = z.toJSONSchema(configSchema, {
    target: 'draft-7',
    io: 'input',
    override({ jsonSchema, path }) {
      // An editor reads `PORT: 8080` as a number and `test: true` as a boolean. The parser takes both as text.
      if (jsonSchema.type === 'string' && !jsonSchema.enum && !path.includes('propertyNames'))
        Object.assign(jsonSchema, { type: ['string', 'number', 'boolean'] });
    },
  });
  return {
    $schema: schema.$schema,
    title: 'PatchPilot',
    description: "A repository's settings for PatchPilot, in .github/patchpilot.yml. Every key is optional.",
    ...schema,
    // A file with nothing but comments.
    type: ['object', 'null'],
  };
}
