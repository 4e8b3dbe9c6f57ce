import { expect, it } from '@jest/globals';
import { findLintCommands, projectOf } from '../../src/toolchains/index.js';
import { treeOf } from '../support/trees.js';

const manifest = (fields: object) => ({ 'package.json': JSON.stringify(fields) });

it.each<[Record<string, string>, string[]]>([
  [manifest({ scripts: { test: 'jest', format: 'prettier --write .' } }), []],
  [
    { ...manifest({ scripts: { lint: 'eslint src', 'format:check': 'x' } }), '.eslintrc.json': '{}' },
    ['npm run lint', 'npm run format:check'],
  ],
  [
    { ...manifest({ prettier: {} }), 'eslint.config.js': '' },
    ["npm exec --offline --call 'eslint .'", "npm exec --offline --call 'prettier --check .'"],
  ],
  [
    { 'pyproject.toml': '[tool.ruff.lint]\r\n[tool.black]\r\n' },
    ['ruff check --no-fix --no-cache .', 'black --check .'],
  ],
  [{ 'ruff.toml': '[format]\n' }, ['ruff check --no-fix --no-cache .', 'ruff format --check --no-cache .']],
  [{ 'setup.cfg': '[flake8]\n[isort]\n', 'docs/.eslintrc': '' }, ['flake8', 'isort --check-only .']],
])('finds the linters of %j', async (files, commands) => {
  expect(await findLintCommands(projectOf(await treeOf(files)))).toEqual(commands);
});
