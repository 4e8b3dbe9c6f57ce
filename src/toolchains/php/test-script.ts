import { shellQuote } from '../../core/text.js';

const MAX_DEPTH = 5;
const LINTER =
  /^(\S*php\s+(-\S+\s+(\S+=\S+\s+)?)*)?(\S*\/)?(phpcs|phpcbf|php-cs-fixer|phpstan|psalm|phan|phpmd|phpcpd|(parallel-|php)?lint|pint|rector|ecs|infection|deptrac|minus-x|covers-validator|composer (validate|audit|normalize))(\.phar)?(\s|$)/;
/** Composer calls these in its own process. */
const CALLBACK = /^[\w\\]+::\w+$/;

/** Composer's `test` script as shell commands, without the steps that lint; none if there is no such script. */
export function testSteps(scripts: Readonly<Record<string, unknown>>): string[] {
  function stepsOf(name: string, depth: number): string[] {
    const lines = depth < MAX_DEPTH ? [scripts[name]].flat().filter((line) => typeof line === 'string') : [];
    // Quotes and brackets may hold an `&&` that does not end a step.
    return lines
      .flatMap((line) => (/['"(){}]/.test(line) ? line : line.split('&&')))
      .flatMap((line) => expand(line.trim(), depth));
  }

  function expand(line: string, depth: number): string[] {
    const [, name = '', rest = ''] = /^(?:@?composer (?:run(?:-script)? )?|@)(\S+)(?: --(?= ))?(.*)/s.exec(line) ?? [];
    if (name === 'putenv') return [`export ${shellQuote(rest.trim())}`];
    if (name !== 'php' && Object.hasOwn(scripts, name)) return stepsOf(name, depth + 1).map((step) => step + rest);
    const step = line.replace(/^@(php|composer) /, '$1 ').replace(/ @(no_)?additional_args\b/g, '');
    return step === '' || LINTER.test(step) || CALLBACK.test(step) ? [] : [step];
  }

  const steps = ['test', 'tests', 'phpunit'].map((name) => stepsOf(name, 0));
  return steps.find((some) => some.some((step) => !step.startsWith('export '))) ?? [];
}
