import type { Sandbox } from '../../../core/ports/sandbox.js';
import { count } from '../../../core/text.js';
import { COMMAND_ENV, endsWithin, refusalOf } from '../command.js';
import { sandboxLost } from '../lifetime.js';
import { OutputCapture } from '../output.js';
import type { Container } from './container.js';
import { REQUEST_TIMEOUT_MS } from './engine.js';
import { HOME, WORKSPACE } from './layout.js';
import { runScript, startShell } from './shell.js';

const KILL_GRACE_MS = 5000;

/**
 * Kills every other process of the commands' user, and prints how many the kernel has ever killed here for memory.
 * The engine's own flag for that is never reset, and older engines set it only when the container ends.
 */
const CLEAN_UP = `
kill -9 -1 2>/dev/null
kills=0
for file in /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control; do
  [ -r $file ] && while read -r key value; do [ "$key" = oom_kill ] && kills=$value; done <$file
done
echo "kills $kills"`;

/**
 * Gives the command standard output and keeps standard error for its own report. The engine cannot kill an exec, and
 * cannot start another while a fork bomb holds every process slot, so a watcher waits from the start for a line of
 * input. The traps are for scripts that signal their whole group.
 */
const SUPERVISOR = `
exec 3<&0 4>&2 </dev/null 2>/dev/null
trap '' HUP INT QUIT TERM
(read -r _ <&3; kill -9 -1) >/dev/null 4>&- &
trap : HUP INT QUIT TERM
[ -x ${WORKSPACE} ] || chmod u+x ${WORKSPACE}
(exec 2>&1 3<&- 4>&-; cd ${WORKSPACE} && exec /bin/sh -c -- "$1")
echo "status $?" >&4
exec >&4
${CLEAN_UP}`;

function reported(report: string, name: 'status' | 'kills'): number | undefined {
  const digits = new RegExp(`^${name} (\\d{1,9})$`, 'm').exec(report)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** Runs one command, and returns whatever the supervisor lived to report. */
function supervise(container: Container, command: string, { timeoutMs, env }: Parameters<Sandbox['exec']>[1]) {
  return container.use(async (abortSignal) => {
    const stdout = new OutputCapture();
    const { exec, input, ended } = await startShell(
      container,
      { args: ['-c', SUPERVISOR, 'sh', command], env: { HOME, ...COMMAND_ENV, ...env }, stdout },
      abortSignal,
    );
    const startedAt = performance.now();
    const isInTime = await endsWithin(timeoutMs, ended);
    const durationMs = Math.round(performance.now() - startedAt);
    if (!isInTime) {
      input.write('\n');
      await endsWithin(KILL_GRACE_MS, ended);
      return { exitCode: null, output: stdout.text(), durationMs, kills: undefined };
    }

    const report = await ended;
    const kills = reported(report, 'kills');
    const status = reported(report, 'status');
    if (status !== undefined) return { exitCode: status, output: stdout.text(), durationMs, kills };
    // Only a signal stops the supervisor. Anything else is a broken connection, or an exec that never began.
    const { ExitCode } = await exec.inspect({ abortSignal });
    if (ExitCode === null || ExitCode <= 128) throw sandboxLost(new Error(stdout.text()));
    return { exitCode: ExitCode, output: stdout.text(), durationMs, kills };
  }, timeoutMs + REQUEST_TIMEOUT_MS);
}

export function commandRunner(container: Container, memoryMb: number): Sandbox['exec'] {
  let knownKills = 0;
  return async (command, options) => {
    container.assertPresent();
    const refusal = refusalOf(command, options.env ?? {});
    if (refusal) return refusal;

    const { kills: reportedKills, ...result } = await supervise(container, command, options);
    // If the supervisor did not finish, this does its work, and throws if the container's end was the reason.
    const kills = reportedKills ?? reported(await runScript(container, CLEAN_UP), 'kills') ?? knownKills;
    if (kills <= knownKills) return result;
    knownKills = kills;
    const note = `[A process was killed because the sandbox ran out of memory: its limit is ${count(memoryMb, 'MB', 'MB')}.]`;
    return { ...result, output: `${result.output}\n${note}\n` };
  };
}
