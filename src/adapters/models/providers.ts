/** All that sets one provider apart from the others. What they have in common is in the file of their protocol. */
export interface Provider {
  readonly name: string;
  /** As people know it. */
  readonly title: string;
  readonly protocol: 'responses' | 'chat' | 'anthropic';
  /** Where its key is usually kept. A provider with none needs no key. */
  readonly keyVariables: readonly string[];
  readonly defaultBaseUrl?: string;
  /** The variable in which its users keep their own server's address, and the base URL that follows from it. */
  readonly address?: { variable: string; toBaseUrl(address: string): string };
  /** Where its users usually name their model. */
  readonly modelVariables?: readonly string[];
  readonly defaultModel?: string;
  /** The default model's, where the price list does not give it. */
  readonly contextTokens?: number;
  readonly takesImages: boolean;
  /** Its name in the price list. */
  readonly listedAs?: string;
  /** Whether its models' ids have the form `vendor/model`, which `provider/model` has too. */
  readonly vendorInIds?: 'always' | 'sometimes';
  /** It may run on a laptop, which takes minutes to read a long prompt. */
  readonly mayBeSlow?: true;
  /** A header that carries the key, besides the protocol's own. */
  readonly keyHeader?: string;
  /** The vendor, in their ids, of those models that cache nothing unless the request is marked. */
  readonly marksCacheFor?: string;
  /** It refuses an earlier turn without `reasoning_content`, even one that came with none. */
  readonly demandsReasoning?: true;
  /** It drops the messages that do not fit its context, and says nothing. */
  readonly dropsMessages?: true;
}

/** With no provider named, the first whose key is set is used. */
export const PROVIDERS: readonly Provider[] = [
  {
    name: 'openai',
    title: 'OpenAI',
    protocol: 'responses',
    keyVariables: ['OPENAI_API_KEY'],
    defaultBaseUrl: 'https://api.openai.com/v1',
    defaultModel: 'gpt-6.2-sol',
    takesImages: true,
    listedAs: 'openai',
  },
  {
    name: 'anthropic',
    title: 'Anthropic',
    protocol: 'anthropic',
    keyVariables: ['ANTHROPIC_API_KEY'],
    defaultBaseUrl: 'https://api.anthropic.com',
    defaultModel: 'claude-sonnet-5-6',
    takesImages: true,
    listedAs: 'anthropic',
  },
  {
    name: 'gemini',
    title: 'Google Gemini',
    protocol: 'chat',
    keyVariables: ['GEMINI_API_KEY'],
    defaultBaseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    defaultModel: 'gemini-3.8-flash',
    takesImages: true,
    listedAs: 'google',
  },
  {
    name: 'groq',
    title: 'Groq',
    protocol: 'chat',
    keyVariables: ['GROQ_API_KEY'],
    defaultBaseUrl: 'https://api.groq.com/openai/v1',
    defaultModel: 'openai/gpt-oss-120b',
    contextTokens: 131_072,
    takesImages: false,
    listedAs: 'groq',
    vendorInIds: 'sometimes',
  },
  {
    name: 'openrouter',
    title: 'OpenRouter',
    protocol: 'chat',
    keyVariables: ['OPENROUTER_API_KEY'],
    defaultBaseUrl: 'https://openrouter.ai/api/v1',
    defaultModel: 'anthropic/claude-sonnet-5.5',
    takesImages: true,
    listedAs: 'openrouter',
    vendorInIds: 'always',
    marksCacheFor: 'anthropic/',
  },
  {
    name: 'deepseek',
    title: 'DeepSeek',
    protocol: 'chat',
    keyVariables: ['DEEPSEEK_API_KEY'],
    defaultBaseUrl: 'https://api.deepseek.com',
    defaultModel: 'deepseek-v4-pro',
    takesImages: false,
    listedAs: 'deepseek',
    demandsReasoning: true,
  },
  {
    name: 'kimi',
    title: 'Kimi',
    protocol: 'chat',
    keyVariables: ['MOONSHOT_API_KEY'],
    defaultBaseUrl: 'https://api.moonshot.ai/v1',
    defaultModel: 'kimi-k2.7-code',
    contextTokens: 262_144,
    takesImages: false,
    listedAs: 'moonshotai',
    demandsReasoning: true,
  },
  {
    name: 'qwen',
    title: 'Qwen',
    protocol: 'chat',
    keyVariables: ['DASHSCOPE_API_KEY'],
    defaultBaseUrl: 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1',
    defaultModel: 'qwen3-coder-plus',
    takesImages: false,
  },
  {
    name: 'nvidia',
    title: 'NVIDIA',
    protocol: 'chat',
    keyVariables: ['NVIDIA_API_KEY'],
    defaultBaseUrl: 'https://integrate.api.nvidia.com/v1',
    defaultModel: 'nvidia/nemotron-3-super-120b-a12b',
    takesImages: false,
    vendorInIds: 'always',
  },
  {
    name: 'mimo',
    title: 'Xiaomi MiMo',
    protocol: 'chat',
    keyVariables: ['MIMO_API_KEY', 'XIAOMI_API_KEY'],
    defaultBaseUrl: 'https://api.xiaomimimo.com/v1',
    defaultModel: 'mimo-v2.5-pro',
    takesImages: false,
    demandsReasoning: true,
  },
  {
    name: 'azure',
    title: 'Azure OpenAI',
    protocol: 'responses',
    keyVariables: ['AZURE_OPENAI_API_KEY'],
    address: { variable: 'AZURE_OPENAI_ENDPOINT', toBaseUrl: azureBaseUrl },
    modelVariables: ['AZURE_OPENAI_DEPLOYMENT', 'AZURE_OPENAI_DEPLOYMENT_NAME'],
    // A deployment is named after its model unless its owner chose otherwise.
    defaultModel: 'gpt-6.2-sol',
    takesImages: true,
    keyHeader: 'api-key',
  },
  {
    name: 'ollama',
    title: 'Ollama',
    protocol: 'chat',
    keyVariables: [],
    defaultBaseUrl: 'http://localhost:11434/v1',
    address: { variable: 'OLLAMA_HOST', toBaseUrl: ollamaBaseUrl },
    defaultModel: 'gpt-oss:20b',
    takesImages: false,
    vendorInIds: 'sometimes',
    mayBeSlow: true,
    dropsMessages: true,
  },
  {
    name: 'compatible',
    title: 'Any chat-completions server',
    protocol: 'chat',
    keyVariables: [],
    takesImages: false,
    vendorInIds: 'sometimes',
    mayBeSlow: true,
  },
];

/** Where a person sets this provider's key, for remedies. */
export function keySettingOf({ keyVariables }: Provider): string {
  return ['PATCHPILOT_API_KEY', ...keyVariables.slice(0, 1)].join(' or ');
}

/** The portal shows the resource's address alone, or with the path and query of one API. The v1 API needs no version. */
function azureBaseUrl(endpoint: string): string {
  return `${endpoint.replace(/(?<!\/)\/openai(\/.*)?$|\/*(\?.*)?$/, '')}/openai/v1`;
}

/** Ollama takes a host with or without a scheme and a port, and is often told to listen on every address. */
function ollamaBaseUrl(host: string): string {
  const address = host.replace(/(\/v1)?\/*$/, '').replace(/^(https?:\/\/)?(0\.0\.0\.0|(?=:\d+$))/, '$1127.0.0.1');
  if (address.includes('://')) return `${address}/v1`;
  return `http://${address}${/:\d+$/.test(address) ? '' : ':11434'}/v1`;
}
