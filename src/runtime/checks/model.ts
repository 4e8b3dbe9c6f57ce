import { chooseModel, probeModel, SET_A_KEY, warningOnPrice } from '../model.js';
import type { Environment } from '../settings/environment.js';
import { readEndpoint } from '../settings/model-endpoint.js';
import type { Settings } from '../settings/settings.js';
import { absent, ok, type Probe, warning } from './finding.js';

export const keysProbe = (env: Environment): Probe => ({
  name: 'keys',
  seconds: 1,
  ifSilent: 'Try again.',
  async run() {
    const endpoint = readEndpoint(env);
    if (!endpoint) return absent('No key is set.', `Run \`patchpilot configure\`. ${SET_A_KEY}`);
    const { provider, apiKeys, baseUrl } = endpoint;
    const keys = ['No key is sent', 'One key is set'][apiKeys.length] ?? `${apiKeys.length} keys are set`;
    return ok(`${keys} for ${provider.name}, at ${new URL(baseUrl).origin}.`);
  },
});

export const modelProbe = (settings: Settings): Probe => ({
  name: 'model',
  seconds: 30,
  ifSilent: "Check the network and the provider's address. A model on this machine may still be loading.",
  async run(signal) {
    const model = await chooseModel(settings.env);
    if (!model) {
      const message = 'There is none. A run tries only quoted diffs and small edits; verify and map need no model.';
      return absent(message, 'Run `patchpilot configure`.');
    }
    const models = model.fallback ? [model, model.fallback] : [model];
    await Promise.all(models.map((each) => probeModel(each, signal)));
    const answered = `${models.map(({ name }) => name).join(' and its fallback ')} answered.`;
    const onPrice = warningOnPrice(model, settings);
    return onPrice ? warning(answered, onPrice) : ok(answered);
  },
});
