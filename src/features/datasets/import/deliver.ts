// The way from the reader to the store. In one process spans are handed over as they are.
import type { Client } from "../../../api/client.ts";
import type { ImportPart, ImportResult } from "../../../api/datasets.ts";
import { type DecodedRequest, decodeProtobuf, encodeProtobuf } from "../../../otlp/protobuf.ts";

export type Part = DecodedRequest & Pick<ImportPart, "lineage">;
export type Deliver = (parts: Part[], more: boolean) => Promise<ImportResult[]>;

export const deliverTo =
  (api: Client): Deliver =>
  async (given, more) => {
    const parts = given.map(({ spans, lineage }) => ({ spans: encodeProtobuf(spans).toString("base64"), lineage }));
    return (await api.call("POST /v1/imports", { body: { parts, more } })).items;
  };

export const receivedPart = ({ spans, lineage }: ImportPart): Part => ({
  ...decodeProtobuf(Buffer.from(spans, "base64")),
  lineage,
});
