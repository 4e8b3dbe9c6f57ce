// A process that takes the lock on a folder, and holds it until its input ends.
import { lockFolder } from '../../../src/adapters/store/lock.js';

await lockFolder(process.argv[2] ?? '');
process.stdout.write('locked\n');
process.stdin.resume();
