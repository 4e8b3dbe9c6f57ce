/** Calls `task` until it succeeds, at most `tries` times. */
export async function retry(task, tries) {
  let failure;
  for (let attempt = 1; attempt <= tries; attempt++) {
    try {
      return task(attempt);
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}
