import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { SecureContext } from 'node:tls';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';

export interface NpmPackage {
  name: string;
  version: string;
  /** By path. A package.json is added. */
  files: Record<string, string>;
}

export interface NpmRegistry {
  /** Ends in a slash. */
  url: string;
  requests: { path: string; isAuthorized: boolean }[];
  close(): Promise<void>;
}

async function tarballOf({ name, version, files }: NpmPackage): Promise<Buffer> {
  const archive = pack();
  for (const [path, text] of Object.entries({ 'package.json': JSON.stringify({ name, version }), ...files }))
    archive.entry({ name: `package/${path}`, mtime: new Date(0) }, text);
  archive.finalize();
  return gzipSync(await buffer(archive));
}

async function documentsOf(url: string, contents: NpmPackage): Promise<[string, Buffer][]> {
  const { name, version } = contents;
  const tarball = await tarballOf(contents);
  const path = `${name}/-/${name.split('/').at(-1)}-${version}.tgz`;
  const dist = {
    tarball: `${url}${path}`,
    integrity: `sha512-${createHash('sha512').update(tarball).digest('base64')}`,
  };
  const listing = { name, 'dist-tags': { latest: version }, versions: { [version]: { name, version, dist } } };
  return [
    [`/${name}`, Buffer.from(JSON.stringify(listing))],
    [`/${path}`, tarball],
  ];
}

/** Serves one version of each package on loopback, to those who send the token. With `tls`, as https://localhost. */
export async function startNpmRegistry(options: {
  token: string;
  packages: NpmPackage[];
  tls?: SecureContext;
}): Promise<NpmRegistry> {
  const { token, packages, tls } = options;
  const requests: NpmRegistry['requests'] = [];
  const answer: RequestListener = ({ url = '', headers }, response) => {
    const path = url.replace(/%2f/i, '/');
    const isAuthorized = headers.authorization === `Bearer ${token}`;
    requests.push({ path, isAuthorized });
    const body = isAuthorized ? documents.get(path) : undefined;
    const failure = isAuthorized ? 404 : 401;
    const type = path.endsWith('.tgz') ? 'application/octet-stream' : 'application/json';
    response.writeHead(body ? 200 : failure, { 'content-type': type }).end(body ?? '{}');
  };
  const server = tls ? createTlsServer({ SNICallback: (_name, use) => use(null, tls) }, answer) : createServer(answer);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `${tls ? 'https://localhost' : 'http://127.0.0.1'}:${(server.address() as AddressInfo).port}/`;
  const documents = new Map((await Promise.all(packages.map((contents) => documentsOf(url, contents)))).flat());

  return {
    url,
    requests,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
