import { nodesIn } from '../../syntax/node.js';
import type { Dialect } from './code.js';
import { argumentsOf, type Code, calledName, isCall, isMember } from './code.js';

const setOf = (words: string) => new Set(words.trim().split(/\s+/));

/** The names that need no import. Those that reach outside the process, such as `open` and `fetch`, are left out. */
export const BUILT_INS: Record<Dialect, ReadonlySet<string>> = {
  python:
    setOf(`abs all any ascii bin bool bytearray bytes callable chr classmethod complex dict dir divmod enumerate filter
    float format frozenset hasattr hash hex id int isinstance issubclass iter len list map max memoryview min next object oct
    ord pow print property range repr reversed round set slice sorted staticmethod str sum super tuple type zip Ellipsis
    NotImplemented Exception ArithmeticError AssertionError AttributeError IndexError KeyError LookupError NotImplementedError
    OverflowError RecursionError RuntimeError StopIteration SyntaxError TypeError UnicodeError UnicodeDecodeError
    UnicodeEncodeError ValueError ZeroDivisionError`),
  javascript:
    setOf(`Array ArrayBuffer BigInt Boolean Buffer DataView Date Float32Array Float64Array Infinity Int32Array Intl
    JSON Map Math NaN Number Object Promise Proxy Reflect RegExp Set String Symbol TextDecoder TextEncoder URL URLSearchParams
    Uint8Array WeakMap WeakSet console decodeURI decodeURIComponent encodeURI encodeURIComponent isFinite isNaN parseFloat
    parseInt setTimeout structuredClone undefined Error RangeError SyntaxError TypeError URIError`),
};

/** The parts of the standard library that only compute. */
export const PURE_MODULES: Record<Dialect, ReadonlySet<string>> = {
  python:
    setOf(`abc array asyncio base64 bisect calendar cmath collections contextlib copy dataclasses datetime decimal enum
    fractions functools hashlib heapq io itertools json math numbers operator pprint random re statistics string struct
    textwrap time types typing unicodedata unittest uuid warnings weakref zoneinfo`),
  javascript: setOf('assert buffer crypto events path querystring stream url util'),
};

const REACHING_MODULES =
  setOf(`aiohttp builtins ctypes ftplib glob http httpx importlib multiprocessing os paramiko pathlib
  pexpect pickle pty requests sh shutil smtplib socket ssl subprocess sys tempfile urllib urllib3 webbrowser axios
  child_process cluster cross-spawn dgram dns execa fs fs-extra got http2 https module net node-fetch process rimraf shelljs
  superagent supertest tls undici vm worker_threads ws`);
const REACHING_CALL =
  /^(system|[pP]open|spawn\w*|exec(Sync|File\w*|v\w*)|open|open_\w+|FileIO|urlopen|fetch\w*|download\w*|connect|listen|start_server|create_(subprocess|connection|server)\w*|save\w*|write(to|_\w+|File\w*)|to_(csv|excel|hdf|netcdf|parquet|pickle|sql|zarr)|tofile|unlink\w*|rm(dir|tree|Sync)?|mkdir\w*|makedirs|show|constructor)$/;
const WAY_OUT = /\.\s*(__(globals|builtins|subclasses|import|loader)__|os|sys|subprocess)$/;

export const topOf = (module: string) => module.replace(/^node:/, '').match(/^@[^/]+\/[^/]+|^[^./]*/)?.[0] ?? '';

export const isPureModule = (module: string) => Object.values(PURE_MODULES).some((some) => some.has(topOf(module)));

export const isReachingModule = (module: string) => REACHING_MODULES.has(topOf(module));

/** Whether code seems to start programs, use the network or touch files. The sandbox, not this, is what holds it. */
export function reachesOut({ node }: Code): boolean {
  return nodesIn(node).some((some) => {
    if (some.type === 'import' || some.type === 'exec_statement' || /^import_/.test(some.type)) return true;
    if (isMember(some)) return WAY_OUT.test(some.text);
    if (!isCall(some)) return false;
    const name = calledName(some);
    const isRequest = /^(get|post|put|patch|delete|head|request|read\w*|load\w*)$/.test(name);
    return REACHING_CALL.test(name) || (isRequest && /^\w?['"`]\w+:\/\//.test(argumentsOf(some)[0]?.text ?? ''));
  });
}
