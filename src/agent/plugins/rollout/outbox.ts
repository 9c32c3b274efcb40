import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing, writeAtomically } from "../../../lib/files.ts";
import { newId } from "../../../lib/ids.ts";
import { asObject, parseEmbedded } from "../../../lib/json.ts";
import { messageOf, truncate } from "../../../lib/text.ts";
import type { ClaimedRollout } from "../../../model/rollout.ts";
import { type Answer, isLeaseLost, post, refusalIn } from "./service.ts";
import type { Settings } from "./settings.ts";

const VERSION = 1;
const TIMEOUT_MS = 10_000;
const MAX_REASON_LENGTH = 1000;

/** How an attempt ended, as the route that is told and what it is told. */
export interface Result {
  route: "report" | "abandon";
  body: object;
}

type Letter = Result & Pick<ClaimedRollout, "id" | "lease">;

export const abandonment = (reason: string, retry: boolean): Result => ({
  route: "abandon",
  body: { reason: truncate(reason, MAX_REASON_LENGTH), retry },
});

/** Keeps each result until the service has it, through an outage of the service and a restart of the host. */
export class Outbox {
  readonly #settings: Settings;
  readonly #warn: (message: string) => void;
  /** By file. */
  readonly #letters = new Map<string, Letter>();

  constructor(settings: Settings, warn: (message: string) => void) {
    this.#settings = settings;
    this.#warn = warn;
    const { outboxFolder, url } = settings;
    for (const name of unlessMissing(() => readdirSync(outboxFolder)) ?? []) {
      const file = join(outboxFolder, name);
      const kept = asObject(parseEmbedded(readFileSync(file, "utf8")));
      if (kept?.version === VERSION && kept.url === url) this.#letters.set(file, kept.letter as Letter);
      else warn(`ignoring ${file}, which is not a result for this service`);
    }
  }

  add({ id, lease }: ClaimedRollout, result: Result): void {
    const { outboxFolder, url } = this.#settings;
    const [file, letter] = [join(outboxFolder, `${newId("result")}.json`), { id, lease, ...result }];
    this.#letters.set(file, letter);
    try {
      writeAtomically(file, JSON.stringify({ version: VERSION, url, letter }));
    } catch (error) {
      this.#warn(`keeping a result in memory only: ${messageOf(error)}`);
    }
  }

  /** Rejects while the service cannot take a result. */
  async deliver(timeoutMs = TIMEOUT_MS): Promise<void> {
    for (const [file, letter] of this.#letters) {
      const send = ({ route, body }: Result): Promise<Answer> =>
        post(
          this.#settings,
          `/v1/rollouts/${letter.id}/${route}`,
          { ...body, lease: letter.lease },
          AbortSignal.timeout(timeoutMs),
        );
      let answer = await send(letter);
      // Sending it again would hold up every later result for ever.
      if (answer.status === 400 || answer.status === 413)
        answer = await send(abandonment(`its result was refused: ${refusalIn(answer)}`, false));
      if (answer.status !== 200 && !isLeaseLost(answer)) throw new Error(refusalIn(answer));
      this.#letters.delete(file);
      rmSync(file, { force: true });
    }
  }
}
