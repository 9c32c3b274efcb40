/** The listeners stay, because a wrapper such as npm passes on a Ctrl-C that the terminal has already delivered. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());
  return stop.signal;
}
