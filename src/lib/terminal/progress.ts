const WIDTH = 30;

/** A bar on stderr, drawn only for a terminal. */
export class ProgressBar {
  readonly #title: string;

  constructor(title: string) {
    this.#title = title;
  }

  update(done: number, total: number): void {
    if (!process.stderr.isTTY || total === 0) return;
    const filled = Math.round(Math.min(1, Math.max(0, done / total)) * WIDTH);
    process.stderr.write(
      `\r${this.#title} [${"█".repeat(filled)}${"·".repeat(WIDTH - filled)}] ${done}/${total}\x1b[K`,
    );
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
  }
}
