const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const STOP_DEADLINE_MS = 10_000;

/** Ends the process whatever it is waiting for. The store is left as after a crash, which loses nothing committed. */
function endNow(signal: NodeJS.Signals): never {
  // `exit` would wait for a thread that is stuck in SQLite. It serves a container's first process, which has no default action.
  process.removeAllListeners(signal).kill(process.pid, signal);
  process.exit(1);
}

/**
 * Aborts when the process is told to stop, and ends the process if it is still there ten seconds later.
 * The listeners stay, because a wrapper such as npm passes on a Ctrl-C that the terminal has already delivered.
 */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      stop.abort();
      setTimeout(() => {
        console.error(`spanwheel: work in hand did not end within ${STOP_DEADLINE_MS / 1000} seconds; stopping now`);
        endNow(signal);
      }, STOP_DEADLINE_MS).unref();
    });
  }
  return stop.signal;
}

/** For a time when nothing is in hand, such as a start that waits for its database. Returns how to undo it. */
export function stopAtOnce(): () => void {
  for (const signal of SIGNALS) process.on(signal, endNow);
  return () => {
    for (const signal of SIGNALS) process.off(signal, endNow);
  };
}
