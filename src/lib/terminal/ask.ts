import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { text } from "node:stream/consumers";

/** Asks on the terminal. Without one it fails, naming the flag that gives the answer. */
export async function ask(question: string, flag: string, { hidden = false } = {}): Promise<string> {
  if (!process.stdin.isTTY) throw new Error(`there is no terminal to ask on; pass ${flag}`);
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const lines = createInterface({ input: process.stdin, output, terminal: true });
  if (hidden) process.stderr.write(question);
  try {
    return await lines.question(question);
  } finally {
    lines.close();
    if (hidden) process.stderr.write("\n");
  }
}

/** A password is never a flag or a variable, which other processes could read. */
export async function askPassword(
  { passwordStdin }: { passwordStdin?: boolean },
  question = "Password: ",
): Promise<string> {
  return passwordStdin
    ? (await text(process.stdin)).replace(/\r?\n$/, "")
    : ask(question, "--password-stdin", { hidden: true });
}
