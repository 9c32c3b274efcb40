// OTLP's resource groups, one at a time: what Tempo and Jaeger's v3 API wrap, and what a very large request lists.
import { asArray } from "../../../../lib/json.ts";
import { decodeJson } from "../../../../otlp/json.ts";
import { member } from "../../../../otlp/json-fields.ts";
import { itemsOf } from "../otlp/index.ts";
import type { RecordFormat } from "../record-format.ts";
import { type Item, problem } from "../source.ts";

export function itemsOfGroup(group: object): Item[] {
  return itemsOf(() => decodeJson(Buffer.from(JSON.stringify({ resourceSpans: [group] }))), problem);
}

export const resourceGroups: RecordFormat = {
  format: "tempo",
  noun: "a batch of spans",
  fits: (record) => Array.isArray(member(record, "scopeSpans") ?? member(record, "instrumentationLibrarySpans")),
  ignores: (record) => "resource" in record,
  open: () => ({
    add(group) {
      // Tempo still writes the names from before OTLP 0.15.
      const old = asArray(member(group, "instrumentationLibrarySpans")).map((stated) => {
        const fields = { ...(stated as object) };
        return { scope: member(fields, "instrumentationLibrary"), ...fields };
      });
      return itemsOfGroup({ ...group, scopeSpans: member(group, "scopeSpans") ?? old });
    },
  }),
};
