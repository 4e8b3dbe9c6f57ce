import type { Authority } from './authority.js';
import type { InstallProxyOptions } from './options.js';
import type { InstallProxy } from './passage.js';

async function authorityIfNeeded({ credentials }: InstallProxyOptions): Promise<Authority | null> {
  if (!credentials.some(({ url }) => url.startsWith('https:'))) return null;
  const { createAuthority } = await import('./authority.js');
  return createAuthority();
}

/** Loads nothing until a command goes online: most runs start from a kept snapshot, and never do. */
export function installProxy(options: InstallProxyOptions): InstallProxy {
  return {
    async open(hosts) {
      if (options.fault) throw options.fault;
      const { serve } = await import('./server.js');
      const { clientSettings } = await import('./client-settings.js');
      const authority = await authorityIfNeeded(options);
      const certificates = [...options.certificates, ...(authority ? [authority.certificate] : [])];
      return {
        ...serve(options, hosts, authority),
        clientSettings: (place) => clientSettings(place, options.mirrors, certificates),
      };
    },
  };
}
