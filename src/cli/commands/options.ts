import type { OptionDefinition } from './definition.js';

export const JSON_OPTION: OptionDefinition = {
  flags: '--json',
  description: 'print one JSON object; progress goes to standard error',
};

export const FOLDER_OPTION: OptionDefinition = {
  flags: '--repo <dir>',
  description: 'the folder, as it is now',
  default: '.',
};

export const MODEL_OPTIONS: readonly OptionDefinition[] = [
  { flags: '--provider <name>', description: 'whose model to use, such as openai, anthropic or compatible' },
  { flags: '--model <id>', description: "the model, in place of the provider's default" },
];

export const SANDBOX_OPTION: OptionDefinition = {
  flags: '--sandbox <name>',
  description: 'docker (the default), bubblewrap, or local: no isolation, only for code that you trust',
};

export const SANDBOX_OPTIONS: readonly OptionDefinition[] = [
  SANDBOX_OPTION,
  { flags: '--image <name>', description: "the Docker image, in place of the language's official one" },
  { flags: '--dockerfile <file>', description: 'build the image from this file of the repository' },
  {
    flags: '--setup-command <command>',
    description: 'how to install the dependencies; may be repeated',
    isRepeatable: true,
  },
  { flags: '--build <tool>', description: 'for C and C++: auto (the default), g++, make, cmake or none' },
];
