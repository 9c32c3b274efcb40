import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ApiError, type Client } from "../../api/client.ts";
import type { ClaimedRollout } from "../../api/rollouts.ts";
import { unlessMissing, writeAtomically } from "../../lib/files.ts";
import { newId } from "../../lib/ids.ts";
import { asObject, parseEmbedded } from "../../lib/json.ts";
import { messageOf } from "../../lib/text.ts";
import { abandonment, type Result } from "./results.ts";
import { describeFailure, isLeaseLost } from "./service.ts";
import type { Settings } from "./settings.ts";

const VERSION = 1;
const TIMEOUT_MS = 10_000;

type Letter = Result & Pick<ClaimedRollout, "id" | "lease">;

interface Outbox {
  add(rollout: ClaimedRollout, result: Result): void;
  /** Rejects while the service cannot take a result. */
  deliver(timeoutMs?: number): Promise<void>;
}

/** Keeps each result until the service has it, through an outage of the service and a restart of the host. */
export function openOutbox({ outboxFolder, url }: Settings, service: Client, warn: (message: string) => void): Outbox {
  const byFile = new Map<string, Letter>();
  for (const name of unlessMissing(() => readdirSync(outboxFolder)) ?? []) {
    const file = join(outboxFolder, name);
    const kept = asObject(parseEmbedded(readFileSync(file, "utf8")));
    if (kept?.version === VERSION && kept.url === url) byFile.set(file, kept.letter as Letter);
    else warn(`ignoring ${file}, which is not a result for this service`);
  }
  return {
    add({ id, lease }, result) {
      const [file, letter] = [join(outboxFolder, `${newId("result")}.json`), { id, lease, ...result }];
      byFile.set(file, letter);
      try {
        writeAtomically(file, JSON.stringify({ version: VERSION, url, letter }));
      } catch (error) {
        warn(`keeping a result in memory only: ${messageOf(error)}`);
      }
    },
    async deliver(timeoutMs = TIMEOUT_MS) {
      for (const [file, { id, lease, ...result }] of byFile) {
        const send = ({ route, body }: Result): Promise<unknown> =>
          service.call(`POST /v1/rollouts/:id/${route}`, {
            params: { id },
            body: { ...body, lease },
            signal: AbortSignal.timeout(timeoutMs),
          });
        await send(result)
          .catch((error) => {
            if (!(error instanceof ApiError && [400, 413].includes(error.status))) throw error;
            // Sending it again would hold up every later result for ever.
            return send(abandonment(`its result was refused: ${describeFailure(error)}`, false));
          })
          .catch((error) => isLeaseLost(error) || Promise.reject(error));
        byFile.delete(file);
        rmSync(file, { force: true });
      }
    },
  };
}
