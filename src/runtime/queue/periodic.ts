/**
 * Does `work`, which must not throw, again and again with this pause before each time. The function that is returned
 * ends that, and waits for what is under way.
 */
export function every(pauseMs: number, work: () => Promise<unknown>, firstPauseMs = pauseMs): () => Promise<void> {
  let isStopped = false;
  let working: Promise<void> | undefined;
  let timer = setTimeout(begin, firstPauseMs);
  function begin(): void {
    working = work().then(() => {
      if (!isStopped) timer = setTimeout(begin, pauseMs);
    });
  }
  return async () => {
    isStopped = true;
    clearTimeout(timer);
    await working;
  };
}
