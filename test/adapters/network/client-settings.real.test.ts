import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { execa } from 'execa';
import { createAuthority } from '../../../src/adapters/network/authority.js';
import { describeNeeding } from '../../support/needs.js';
import { startNpmRegistry } from '../../support/npm-registry.js';
import { folderOf } from '../../support/trees.js';
import { bundleOf, cleanups, passageFor, website } from './bench.js';

const TOKEN = 'a-token-that-stays-in-the-worker';
const authority = await createAuthority();

/** Runs commands in a folder, with an empty HOME and nothing but the proxy's settings. */
async function shellFor(proxy: Awaited<ReturnType<typeof passageFor>>, tree: Record<string, string>) {
  const cwd = await folderOf(tree);
  const folder = join(cwd, 'proxy settings');
  const { env, files } = proxy.clientSettings({ port: proxy.port, folder });
  await mkdir(folder);
  for (const { path, bytes } of files) await writeFile(join(folder, path), bytes);
  const own = { PATH: process.env.PATH, HOME: join(cwd, 'home') };
  return (command: string) =>
    execa('sh', ['-ec', command], { cwd, env: { ...own, ...env }, extendEnv: false, reject: false, all: true });
}

describe('npm', () => {
  it("installs from the operator's scoped registry over TLS without ever holding its token", async () => {
    const packages = [{ name: '@acme/answer', version: '1.0.0', files: { 'index.js': 'module.exports = 42;' } }];
    const registry = await startNpmRegistry({ token: TOKEN, packages, tls: authority.contextFor('localhost') });
    cleanups.push(registry.close);
    const { host, port } = new URL(registry.url);
    const HOME = await folderOf({ '.npmrc': `@acme:registry=${registry.url}\n//${host}/:_authToken=${TOKEN}\n` });
    const env = { HOME, SSL_CERT_FILE: await bundleOf(authority.certificate) };
    const run = await shellFor(await passageFor({ to: Number(port), env, hosts: [] }), { 'package.json': '{}' });

    const install = await run(`npm install --no-audit @acme/answer; node -p 'require("@acme/answer")'`);
    expect(install.stdout).toMatch(/42$/);
    expect((await run(`env | grep -r ${TOKEN} - .`)).exitCode).toBe(1);
    expect((await run('npm install --no-audit https://other.test/a.tgz')).all).toContain('E403');
  });
});

describeNeeding('maven', 'Maven', () => {
  it("fetches through the operator's mirror with its password, and then works offline without it", async () => {
    const pom = (body: string) =>
      `<project><modelVersion>4.0.0</modelVersion>${body}<packaging>pom</packaging></project>`;
    const parent = '<groupId>g</groupId><artifactId>parent</artifactId><version>1</version>';
    const mirror = await website(({ url, headers }, response) => {
      const isServed = url === '/all/g/parent/1/parent-1.pom' && headers.authorization === `Basic ${btoa('me:pw')}`;
      response.writeHead(isServed ? 200 : 404).end(pom(parent));
    }, authority.contextFor('mirror.test'));
    const HOME = await folderOf({
      '.m2/settings.xml': `<settings>
        <mirrors><mirror><id>ours</id><mirrorOf>*</mirrorOf><url>https://mirror.test/all</url></mirror></mirrors>
        <servers><server><id>ours</id><username>me</username><password>pw</password></server></servers>
      </settings>`,
    });
    const env = { HOME, SSL_CERT_FILE: await bundleOf(authority.certificate) };
    const run = await shellFor(await passageFor({ to: mirror.port, env }), {
      'pom.xml': pom(`<parent>${parent}<relativePath/></parent><artifactId>child</artifactId>`),
      'none.xml': '<settings/>',
    });

    const validate = 'mvn -B -s none.xml -Dmaven.repo.local=repository validate';
    expect((await run(`${validate} -gs "$PATCHPILOT_MAVEN_SETTINGS"`)).all).toContain('BUILD SUCCESS');
    expect((await run(`${validate} --offline`)).all).toContain('BUILD SUCCESS');
  });
});
