const WIDTH = 30;

/** A bar on stderr, drawn only for a terminal. */
export function showProgress(title: string, done: number, total: number): void {
  if (!process.stderr.isTTY || total === 0) return;
  const filled = Math.round(Math.min(1, Math.max(0, done / total)) * WIDTH);
  process.stderr.write(`\r${title} [${"█".repeat(filled)}${"·".repeat(WIDTH - filled)}] ${done}/${total}\x1b[K`);
}

export function clearProgress(): void {
  if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
}
