import { configuredProvider, PROVIDERS, type Provider } from '../runtime/model.js';
import { choiceOf } from '../runtime/settings/choice.js';
import { type Environment, findEnvFiles, mergeSources, OF_ONE_PROVIDER } from '../runtime/settings/environment.js';
import { isPlainHttpUrl, keysIn } from '../runtime/settings/model-endpoint.js';
import { SANDBOX_NAMES } from '../runtime/settings/settings.js';
import { changeUserFile, readUserFile, userFilePath } from '../runtime/settings/user-file.js';
import { usageError } from './input.js';
import { type Interview, interviewOn } from './interview.js';
import { lines } from './plain.js';
import { EXIT, type Terminal } from './terminal.js';

const SKIP = 'skip';
const PROVIDER_CHOICES = [
  ...PROVIDERS.map(({ name, title }) => ({ value: name, hint: title })),
  { value: SKIP, hint: 'leave the model as it is; verify, map and explore need none' },
];
const SANDBOX_HINTS = {
  docker: "a container with the language's tools",
  bubblewrap: 'for Linux without Docker',
  local: 'no isolation: only for code that you trust',
};
const SANDBOX_CHOICES = SANDBOX_NAMES.map((value) => ({ value, hint: SANDBOX_HINTS[value] }));
const NOT_A_URL = 'The address must start with http:// or https://, and hold no password.';

interface ConfigureFlags {
  provider?: string;
  model?: string;
  baseUrl?: string;
  sandbox?: string;
}

/** What is known before an answer is given. */
interface Known {
  /** The part of the user's file that stays. */
  kept: Environment;
  /** The environment and `.env`. */
  stronger: Environment;
  flags: ConfigureFlags;
}

export async function configureCommand(given: ConfigureFlags, terminal: Terminal): Promise<number> {
  const { env, cwd, stdout, signal } = terminal;
  const flags = checked(given);
  const path = userFilePath(env);
  if (!path) throw usageError('There is no home folder to keep the settings in.', 'Set HOME or XDG_CONFIG_HOME.');
  const saved = (await readUserFile(path))?.values ?? {};
  const { dotEnv } = await findEnvFiles(env, cwd, () => {});
  const stronger = mergeSources({}, env, { dotEnv, userFile: null });

  const interview = interviewOn(terminal);
  const changes = await askAll(interview, { kept: saved, stronger, flags }).finally(interview.close);
  signal.throwIfAborted();
  if (Object.keys(changes).length === 0) {
    throw usageError('No answer was given, so nothing was saved.', 'Run it in a terminal, or see its --help.');
  }
  await changeUserFile(path, changes);

  const names = Object.keys(changes).filter((name) => changes[name] !== undefined);
  const outranked = names.filter((name) => stronger[name] !== undefined && stronger[name] !== changes[name]);
  stdout.write(
    lines(
      `Saved ${names.join(', ')} in ${path}.`,
      ...outranked.map((name) => `${name} is also set in ${env[name] ? 'the environment' : dotEnv?.path}, which wins.`),
      'To test it all: patchpilot check',
    ),
  );
  return EXIT.success;
}

function checked({ provider, sandbox, model, baseUrl }: ConfigureFlags): ConfigureFlags {
  const choice = (flag: string, text: string | undefined, choices: readonly { value: string }[]) =>
    choiceOf(
      text,
      choices.map(({ value }) => value),
      'usage',
      `There is no ${flag} named "${text}" (--${flag}).`,
    );
  if (baseUrl !== undefined && !isPlainHttpUrl(baseUrl)) throw usageError('--base-url is not usable.', NOT_A_URL);
  return {
    provider: choice('provider', provider, PROVIDER_CHOICES),
    sandbox: choice('sandbox', sandbox, SANDBOX_CHOICES),
    model: model?.trim() || undefined,
    baseUrl,
  };
}

/** The changes to the file. `undefined` removes a setting. */
async function askAll(interview: Interview, { kept: saved, stronger, flags }: Known): Promise<Environment> {
  const earlier = providerIn(saved);
  const usual = earlier ?? providerIn(stronger) ?? PROVIDERS[0];
  const name = flags.provider ?? (await interview.choose('Which provider?', PROVIDER_CHOICES, usual?.name ?? SKIP));
  const provider = name === undefined ? earlier : PROVIDERS.find((row) => row.name === name);
  if (!provider && (flags.model || flags.baseUrl)) throw usageError('No provider is chosen.', 'Add --provider.');

  const isOtherProvider = provider !== undefined && earlier !== undefined && provider !== earlier;
  const stale = Object.keys(saved).filter((each) => isOtherProvider && OF_ONE_PROVIDER.test(each));
  const removals = Object.fromEntries(stale.map((each) => [each, undefined]));
  const known = { kept: { ...saved, ...removals }, stronger, flags };

  const key = provider && (await askForKey(interview, provider, known));
  const usualSandbox = saved.PATCHPILOT_SANDBOX?.toLowerCase() ?? 'docker';
  const sandbox = flags.sandbox ?? (await interview.choose('Which sandbox?', SANDBOX_CHOICES, usualSandbox));
  const server = provider && (await askForServer(interview, provider, known));
  const isOtherServer = server?.PATCHPILOT_BASE_URL && server.PATCHPILOT_BASE_URL !== saved.PATCHPILOT_BASE_URL;
  return {
    ...removals,
    // That one would outrank a new key, or go to a new server.
    ...(saved.PATCHPILOT_API_KEY && (key || isOtherServer) && { PATCHPILOT_API_KEY: undefined }),
    ...(provider && name && { PATCHPILOT_PROVIDER: provider.name }),
    ...(provider && key && { [provider.keyVariables[0] ?? 'PATCHPILOT_API_KEY']: key }),
    ...server,
    ...(sandbox && { PATCHPILOT_SANDBOX: sandbox }),
  };
}

/** A name that no provider has is what `configure` is there to mend. */
function providerIn(env: Environment): Provider | undefined {
  const name = env.PATCHPILOT_PROVIDER?.toLowerCase();
  return name ? PROVIDERS.find((row) => row.name === name) : configuredProvider(env);
}

async function askForKey(interview: Interview, provider: Provider, { kept, stronger, flags }: Known): Promise<string> {
  const { name, title, keyVariables, defaultBaseUrl } = provider;
  if (keyVariables.length === 0 && defaultBaseUrl) return '';
  const isAtHand = keysIn({ ...kept, ...stronger }, ['PATCHPILOT_API_KEY', ...keyVariables]).length > 0;
  const isNeeded = !isAtHand && keyVariables.length > 0 && !flags.baseUrl;
  const ifEmpty = isAtHand ? ' (Enter keeps the one that is set)' : isNeeded ? '' : ' (Enter for none)';
  const answer = await interview.fill({
    message: `The key for ${name}${ifEmpty}:`,
    isSecret: true,
    objection(key) {
      if (key === '') return isNeeded ? `${title} needs a key.` : undefined;
      return /^[!-~]+$/.test(key) ? undefined : 'The key holds a space, or a character that no key has.';
    },
  });
  return answer.replace(/^(["'])(.+)\1$/, '$2');
}

/** Only a provider with no address or model of its own is asked about them. */
async function askForServer(interview: Interview, provider: Provider, known: Known): Promise<Environment> {
  const { flags } = known;
  const ask = (what: string, variable: string, objection: (answer: string) => string | undefined) => {
    const present = known.kept[variable] ?? known.stronger[variable];
    const ifEmpty = present ? undefined : `${provider.name} needs ${what}.`;
    return interview.fill({
      message: `Its ${what.replace(/^an? /, '')}${present ? ` (Enter keeps ${present})` : ''}:`,
      objection: (answer) => (answer ? objection(answer) : ifEmpty),
    });
  };
  const variable = (!flags.baseUrl && provider.address?.variable) || 'PATCHPILOT_BASE_URL';
  const address =
    flags.baseUrl ??
    (provider.defaultBaseUrl
      ? ''
      : await ask('an address', variable, (url) => (isPlainHttpUrl(url) ? undefined : NOT_A_URL)));
  const model = flags.model ?? (provider.defaultModel ? '' : await ask('a model', 'PATCHPILOT_MODEL', () => undefined));
  return { ...(address && { [variable]: address }), ...(model && { PATCHPILOT_MODEL: model }) };
}
