// Finds the hosts of the registries that this machine's package managers are set to use, by asking those tools.
// Run as a program, it prints them as PATCHPILOT_INSTALL_HOSTS takes them.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import guard from './loopback-only.cjs';

const env = guard.machineEnvironment();

/** Empty where the tool is missing. */
function output(command) {
  const { stdout } = spawnSync('sh', ['-c', command], { env, cwd: homedir(), encoding: 'utf8', timeout: 60_000 });
  return stdout ?? '';
}

const textOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
const urlsIn = (text) => text.match(/https?:\/\/[^\s'",|<\\{]+/g) ?? [];

function pip() {
  const settings = output('python3 -m pip config list');
  const configured = urlsIn(settings.match(/index-url=.*/g)?.join('\n') ?? '');
  if (/\.index-url=/.test(settings)) return configured;
  const script = 'from pip._internal.models.index import PyPI as i; print(i.url, "https://" + i.file_storage_domain)';
  return [...configured, ...urlsIn(output(`python3 -c '${script}'`))];
}

/** Cargo has no command that prints its default index. The index says where the crates themselves are. */
function cargo() {
  const config = textOf(join(env.CARGO_HOME ?? join(homedir(), '.cargo'), 'config.toml')).replace(/^\s*#.*/gm, '');
  const builtIn = () => output(`grep -aoE 'sparse\\+https://[a-z.]+/' "$(rustup which cargo || command -v cargo)"`);
  const [index] = urlsIn(config.match(/sparse\+\S+/)?.[0] ?? builtIn());
  if (!index) return [];
  return [index, ...urlsIn(output(`curl -fsS -m 20 '${index}config.json'`).match(/"dl":\s*"[^"]+"/)?.[0] ?? '')];
}

function go() {
  const [proxies = '', database = 'off'] = output('go env GOPROXY GOSUMDB').split('\n');
  const sums = urlsIn(database)[0] ?? `https://${database.split('+')[0]}`;
  return [...urlsIn(proxies), ...(database === 'off' ? [] : [sums])];
}

/** The default repository is in the POM that every project inherits. */
function maven() {
  const settings = textOf(join(homedir(), '.m2', 'settings.xml')).replace(/<!--.*?-->/gs, '');
  const home = /^Maven home: (.+)$/m.exec(output('mvn -B -v'))?.[1];
  const pom = home ? output(`unzip -p '${home}'/lib/maven-model-builder*.jar '*/pom-4.0.0.xml'`) : '';
  return `${settings.match(/<mirrors>.*<\/mirrors>/s) ?? ''}${pom}`.match(/(?<=<url>)http[^<]+/g) ?? [];
}

function findHosts() {
  const urls = [...urlsIn(output('npm config get registry')), ...pip(), ...cargo(), ...go(), ...maven()];
  return [...new Set(urls.map((url) => new URL(url).host))].join(',');
}

/** Separated by commas. Asking takes seconds, so the answer is kept for the day, or until a variable changes. */
export function registryHosts() {
  const settings = Object.entries(env).filter(([name]) => /^(HOME|GOPROXY|GOSUMDB)$|REGISTRY$|INDEX_URL$/i.test(name));
  const key = createHash('sha256').update(`${new Date().toDateString()} ${settings.sort()}`).digest('hex');
  const path = fileURLToPath(new URL(`../../node_modules/.cache/registries/${key}`, import.meta.url));
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.${process.pid}`, findHosts());
    renameSync(`${path}.${process.pid}`, path);
  }
  return textOf(path);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) process.stdout.write(`${registryHosts()}\n`);
