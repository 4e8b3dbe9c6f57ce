import { XMLParser } from 'fast-xml-parser';
import { z } from 'zod';
import type { Mirrors } from '../options.js';
import { inHome, parsedFile, type Variables } from './config.js';
import type { Registries } from './registries.js';

const SOURCE = "Maven's settings.xml";

const text = z.string().default('');
/** An element with nothing in it is read as an empty string. */
const orEmpty = <Shape extends z.ZodRawShape>(shape: Shape) => z.preprocess((value) => value || {}, z.object(shape));
const settingsSchema = z.object({
  settings: orEmpty({
    mirrors: orEmpty({ mirror: z.array(z.object({ id: text, mirrorOf: text, url: text, blocked: text })).default([]) }),
    servers: orEmpty({ server: z.array(z.object({ id: text, username: text, password: text })).default([]) }),
  }),
});

export function mavenMirrors(env: Variables, registries: Registries): Mirrors['maven'] {
  const file = parsedFile(inHome(env, '.m2/settings.xml'), (xml) => {
    const parser = new XMLParser({
      parseTagValue: false,
      isArray: (name) => name === 'mirror' || name === 'server',
      tagValueProcessor: (_name, value) => value.replace(/\$\{env\.(\w+)\}/g, (whole, name) => env[name] ?? whole),
    });
    return settingsSchema.parse(parser.parse(xml));
  });
  if (!file) return [];

  const { mirrors, servers } = file.settings;
  return mirrors.mirror.flatMap(({ id, mirrorOf, blocked, url: address }) => {
    const url = blocked === 'true' || address.includes('${') ? undefined : registries.mirror(address, SOURCE);
    if (!url) return [];
    const server = servers.server.find((candidate) => candidate.id === id);
    // Braces mark a password that is encrypted, or that needs an unset variable.
    if (server?.password && !/^\$?\{.*\}$/.test(server.password))
      registries.authorize(url, registries.basic(`${server.username}:${server.password}`), SOURCE);
    return { mirrorOf, url };
  });
}
