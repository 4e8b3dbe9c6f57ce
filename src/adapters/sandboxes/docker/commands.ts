import type { ExecOptions, Sandbox } from '../../../core/ports/sandbox.js';
import { count, shellQuote } from '../../../core/text.js';
import { endsWithin, refusalOf } from '../command.js';
import { sandboxLost } from '../lifetime.js';
import { OutputCapture } from '../output.js';
import { REQUEST_TIMEOUT_MS } from './engine.js';
import { WORKSPACE } from './layout.js';
import type { Shell } from './shell.js';

const KILL_GRACE_MS = 5000;

/**
 * Kills every other process of the commands' user, and waits until they have gone: a dying process can still print.
 * Then finds how many the kernel has ever killed here for memory. The engine's own flag for that is never reset, and
 * older engines set it only when the container ends. None of this needs a new process.
 */
const CLEAN_UP = `
kill -9 -1; wait
for pp_item in /proc/[0-9]*; do
  [ $pp_item = /proc/$$ ] || while kill -9 \${pp_item#/proc/}; do :; done
done
pp_kills=0
for pp_item in /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control; do
  [ -r $pp_item ] && while read -r pp_key pp_value; do [ "$pp_key" = oom_kill ] && pp_kills=$pp_value; done <$pp_item
done`;

/**
 * The engine cannot kill an exec, and cannot start another while a fork bomb holds every process slot, so a watcher
 * waits from the start for a line of input. The traps are for scripts that signal their whole group. The command opens
 * the output afresh, so that if it makes that non-blocking, as Node does, later commands do not find it so.
 */
function supervised(command: string, env: Record<string, string> = {}): string {
  const settings = Object.entries(env).map(([name, value]) => shellQuote(`${name}=${value}`));
  const launcher = settings.length > 0 ? `env -- ${settings.join(' ')} /bin/sh` : '/bin/sh';
  return `
trap '' HUP INT QUIT TERM
{ (read -r _ <&3; kill -9 -1) >/dev/null & } 3<&0
trap : HUP INT QUIT TERM
[ -x ${WORKSPACE} ] || chmod u+x ${WORKSPACE}
(
  [ -p /dev/stdout ] && [ -w /dev/stdout ] && exec >/dev/stdout
  exec </dev/null 2>&1
  cd ${WORKSPACE} && exec ${launcher} -c -- ${shellQuote(command)}
)
pp_status=$?
${CLEAN_UP}
pp_reply="$pp_status $pp_kills"`;
}

/** Runs one command. `kills` is known only if the shell lived to clean up. */
function supervise(shell: Shell, command: string, { timeoutMs, env }: ExecOptions) {
  return shell.lend(async (session, abortSignal) => {
    const output = new OutputCapture();
    const startedAt = performance.now();
    const reply = session.ask(supervised(command, env), output);
    const isInTime = await endsWithin(timeoutMs, reply);
    const durationMs = Math.round(performance.now() - startedAt);
    const result = (exitCode: number | null, kills?: number) => ({
      exitCode,
      output: output.text(),
      durationMs,
      kills,
    });
    if (!isInTime) {
      session.nudge();
      await endsWithin(KILL_GRACE_MS, reply);
      session.close();
      return result(null);
    }

    const report = /^(\d{1,3}) (\d{1,9})$/.exec((await reply) ?? '');
    if (report) return result(Number(report[1]), Number(report[2]));
    // Only a signal stops the shell. Anything else is a broken connection, or an exec that never began.
    const exitCode = await session.exitCode(abortSignal);
    if (exitCode === null || exitCode <= 128) throw sandboxLost(new Error(output.text()));
    return result(exitCode);
  }, timeoutMs + REQUEST_TIMEOUT_MS);
}

/** Does the work of a shell that did not finish, and throws if the container's end was the reason. */
function cleanUp(shell: Shell): Promise<number> {
  return shell.lend(async (session) => {
    const kills = await session.ask(`${CLEAN_UP}\npp_reply=$pp_kills`, new OutputCapture());
    if (kills === null) throw sandboxLost();
    return Number(kills) || 0;
  });
}

export function commandRunner(shell: Shell, memoryMb: number): Sandbox['exec'] {
  let knownKills = 0;
  return async (command, options) => {
    shell.container.assertPresent();
    const refusal = refusalOf(command, options.env ?? {});
    if (refusal) return refusal;

    const { kills: reportedKills, ...result } = await supervise(shell, command, options);
    const kills = reportedKills ?? (await cleanUp(shell));
    if (kills <= knownKills) return result;
    knownKills = kills;
    const note = `[A process was killed because the sandbox ran out of memory: its limit is ${count(memoryMb, 'MB', 'MB')}.]`;
    return { ...result, output: `${result.output}\n${note}\n` };
  };
}
