// The way from the reader to the store. In one process spans are handed over as they are.

import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, type Client } from "../../../api/client.ts";
import type { ImportPart, ImportResult } from "../../../api/datasets.ts";
import { Refusal } from "../../../lib/errors.ts";
import { type DecodedRequest, decodeProtobuf, encodeProtobuf } from "../../../otlp/protobuf.ts";

export type Part = DecodedRequest & Pick<ImportPart, "lineage">;
export type Deliver = (parts: Part[], more: boolean) => Promise<ImportResult[]>;

export const deliverTo =
  (api: Client): Deliver =>
  async (given, more) => {
    const parts = given.map(({ spans, lineage }) => ({ spans: encodeProtobuf(spans).toString("base64"), lineage }));
    return (await api.call("POST /v1/imports", { body: { parts, more } })).items;
  };

const RATE_PAUSE_MS = 1000;

/** A project's rate slows an import down. A day's quota ends it, and running it again later adds the rest. */
export async function deliverAtRate(deliver: Deliver, parts: Part[], more: boolean): Promise<ImportResult[]> {
  for (; ; await sleep(RATE_PAUSE_MS)) {
    try {
      return await deliver(parts, more);
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof ApiError) || error.kind !== "rate_limited") throw error;
    }
  }
}

export const receivedPart = ({ spans, lineage }: ImportPart): Part => ({
  ...decodeProtobuf(Buffer.from(spans, "base64")),
  lineage,
});
