import { readFileSync } from 'node:fs';
import { Ajv, type ValidateFunction } from 'ajv';
import formats from 'ajv-formats';
import { matchPath } from './http.js';

export interface Schema {
  readonly type?: string;
  readonly properties?: Record<string, unknown>;
}

interface Message {
  readonly required?: boolean;
  readonly content?: Record<string, { schema?: Schema }>;
}

export interface Parameter {
  readonly name: string;
  readonly in: string;
  readonly required?: boolean;
  readonly schema: Schema;
}

export interface Operation {
  readonly parameters?: readonly Parameter[];
  readonly requestBody?: Message;
  readonly responses: Record<string, Message>;
}

interface Document {
  readonly paths: Record<string, Record<string, Operation>>;
  readonly components: Record<string, Record<string, unknown>>;
}

const loaded = new Map<string, Description>();

export function loadDescription(file: string): Description {
  const description = loaded.get(file) ?? new Description(JSON.parse(readFileSync(file, 'utf8')));
  loaded.set(file, description);
  return description;
}

/** GitHub's OpenAPI description. It is 13 MB, so only the schemas that a test meets are ever compiled. */
export class Description {
  readonly #ajv = new Ajv({ strict: false, allErrors: true, validateSchema: false, inlineRefs: false, logger: false });
  readonly #validators = new Map<Schema, ValidateFunction>();
  readonly #added = new Set<string>();
  readonly #paths: [string, Record<string, Operation>][];

  constructor(private readonly document: Document) {
    formats.default(this.#ajv);
    // An App commits as `ID+name[bot]@…`, which no strict reading of the format allows.
    this.#ajv.addFormat('email', /^\S+@\S+$/);
    // Most literal first, so that `/issues/comments` is not taken for `/issues/{issue_number}`.
    const literalLength = (template: string) => template.replace(/\{.+?\}/g, '').length;
    this.#paths = Object.entries(document.paths).sort(([a], [b]) => literalLength(b) - literalLength(a));
  }

  find(method: string, pathname: string): { operation: Operation; params: Record<string, string> } | undefined {
    const [, first] = pathname.split('/');
    for (const [template, operations] of this.#paths) {
      const operation = operations[method.toLowerCase()];
      const params = operation && template.startsWith(`/${first}`) && matchPath(template, pathname);
      if (params) return { operation, params };
    }
    return undefined;
  }

  /** Follows a `$ref`, if `node` is one. */
  resolve<T extends object>(node: T): T {
    if (!('$ref' in node)) return node;
    const [, , kind = '', name = ''] = String(node.$ref).split('/');
    return this.resolve(this.document.components[kind]?.[name] as T);
  }

  /** What is wrong with `value`; nothing, if it fits. */
  problems(schema: Schema, value: unknown, name: string): string[] {
    const validate = this.#validators.get(schema) ?? this.#ajv.compile(this.#toJsonSchema(schema));
    this.#validators.set(schema, validate);
    return validate(value) ? [] : [this.#ajv.errorsText(validate.errors, { dataVar: name })];
  }

  /** Rewrites OpenAPI's `nullable`, which ajv refuses without a `type`, and adds each schema that is referred to. */
  #toJsonSchema(schema: object): object {
    return JSON.parse(JSON.stringify(schema), (key, value) => {
      if (key === '$ref' && typeof value === 'string') return this.#add(value);
      if (value?.nullable !== true) return value;
      const { nullable: _, ...rest } = value;
      return { anyOf: [{ type: 'null' }, rest] };
    });
  }

  #add($ref: string): string {
    const key = $ref.slice($ref.lastIndexOf('/') + 1);
    if (!this.#added.has(key)) {
      this.#added.add(key);
      this.#ajv.addSchema(this.#toJsonSchema(this.resolve({ $ref })), key);
    }
    return key;
  }
}
