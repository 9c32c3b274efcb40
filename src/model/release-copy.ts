// The service's last good answer on disk, so that an agent which starts during an outage still runs its release.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { checkAnswer, type TaggedAnswer } from "./release-answer.ts";

const VERSION = 1;

/** Throws for a copy that fails the checks of a fresh answer. */
export function readReleaseCopy(file: string, url: string, agent: string): TaggedAnswer | undefined {
  if (!existsSync(file)) return undefined;
  const copy = JSON.parse(readFileSync(file, "utf8"));
  if (copy.version !== VERSION || copy.url !== url) throw new Error("it was kept for another service or agent");
  const answer = checkAnswer(copy, agent);
  if ("reason" in answer) throw new Error(answer.message);
  return answer;
}

/** Written in place: on a full disk, a torn copy that fails its check is better than an old one that passes. */
export function writeReleaseCopy(file: string, url: string, { release, generation }: TaggedAnswer): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, JSON.stringify({ version: VERSION, url, release, generation }), { mode: 0o600 });
}
