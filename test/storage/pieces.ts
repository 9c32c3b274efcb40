// Each message is stored once, and comes back as it was sent. Each engine's test file runs this suite.
import { randomBytes } from "node:crypto";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PolicySettings } from "../../src/model/content-policy.ts";
import { erase, ingest, settle } from "../features/privacy/support.ts";
import { attributes, decoded, OK, trace } from "../support/spans.ts";

const message = (content: string, role = "user") => ({ role, parts: [{ type: "text", content }] });
const noise = () => randomBytes(3000).toString("hex");

/** A turn whose model calls each repeat all the messages before. */
function repeating(messages: object[], values = {}) {
  const { agent, model, traceId } = trace();
  const calls = messages.map((_, at) =>
    model(at + 2, 1, { "gen_ai.input.messages": JSON.stringify(messages.slice(0, at + 1)) }),
  );
  return { traceId, spans: [...calls, agent(1, null, values, { status: OK })] };
}

const contentOf = (spans) =>
  spans
    .map(({ spanId, bytes, attributes: own, events }) => ({
      spanId,
      bytes: Buffer.from(bytes).toString("base64"),
      attributes: [own, ...events.map((event) => event.attributes)].map((map) => [...map]),
    }))
    .sort((a, b) => a.spanId.localeCompare(b.spanId));

export function piecesContract(opened) {
  const read = async (traceId: string) =>
    ((await opened().store.traces.read([traceId])).get(traceId) ?? []).flatMap(({ spans }) => spans);
  async function storedBytes() {
    const bodiesIn = (table) => opened().engine.reader.selectFrom(table).select("body").execute();
    return [...(await bodiesIn("pieces")), ...(await bodiesIn("span_blocks"))].reduce(
      (sum, { body }) => sum + body.length,
      0,
    );
  }

  describe("pieces", () => {
    test("a repeated history takes the room of one, within a turn and across turns, until its last turn goes", async () => {
      const { store } = opened();
      const messages = Array.from({ length: 30 }, () => message(noise()));
      const turns = [repeating(messages), repeating([message("Today is another day."), ...messages])];
      for (const span of turns.flatMap(({ spans }) => spans)) await ingest(store, [span]);
      await ingest(store, [turns[0].spans[20]]);
      // The noise takes 94,000 bytes compressed, and 2.8 million with its repeats.
      expect(await storedBytes()).toBeLessThan(133_000);

      await erase(store, { type: "trace", id: turns[0].traceId });
      expect(contentOf(await read(turns[1].traceId))).toEqual(contentOf(decoded(turns[1].spans)));
      await erase(store, { type: "trace", id: turns[1].traceId });
      expect(await storedBytes()).toBe(0);
    });

    test("any part of a stored history reads as that of its text", async () => {
      const { traceId, spans } = repeating(Array.from({ length: 5 }, () => message(`é😀${noise()}`)));
      await ingest(opened().store, spans);
      const key = "gen_ai.input.messages";
      const { attributes: stored } = (await read(traceId))[4];
      const place = fc.nat(stored.get(key).length);
      fc.assert(
        fc.property(place, place, (start, end) => stored.slice(key, start, end) === stored.get(key).slice(start, end)),
        { seed: 1 },
      );
    });

    test("any value comes back byte for byte, also one that looks like a reference", async () => {
      const part = fc.constantFrom("\0", "\u00000 1", "},{", "}]", "}, {", "é😀", "\ufeff", "x".repeat(255), noise());
      const values = fc.dictionary(
        fc.constantFrom("a", "b", "c"),
        fc.array(part).map((parts) => parts.join("")),
      );
      const roundTrip = fc.asyncProperty(values, values, values, async (own, ofEvent, small) => {
        const { span, traceId } = trace();
        const events = [{ name: "e", timeUnixNano: "1", attributes: attributes(ofEvent) }];
        const large = { ...own, list: ["\u00000 1"], filler: "y".repeat(20_000) };
        const spans = [span(1, null, "s", large, { events }), span(2, 1, "t", small)];
        await ingest(opened().store, spans);
        expect(contentOf(await read(traceId))).toEqual(contentOf(decoded(spans)));
      });
      await fc.assert(roundTrip, { seed: 16, numRuns: 30 });
    });

    test("a later policy reaches the pieces", async () => {
      const { store, engine } = opened();
      const turn = repeating([
        message(`${noise()} Write to ann@example.com`),
        ...Array.from({ length: 4 }, () => message(noise())),
      ]);
      for (const span of turn.spans) await ingest(store, [span]);
      const before = await engine.reader.selectFrom("pieces").select("key").execute();
      const policies = [{ ...PolicySettings.parse({ mask_personal: ["email"] }), agent: "*", services: [] }];
      const how = { dryRun: false, actor: "test", deriveUnread: () => settle(store) };
      await store.rescreen.apply({ ...(await store.rules.current()), policies }, how);

      const spans = await read(turn.traceId);
      expect(spans).toHaveLength(turn.spans.length);
      expect(spans.filter(({ bytes }) => Buffer.from(bytes).includes("Write to"))).toHaveLength(5);
      expect(spans.filter(({ bytes }) => Buffer.from(bytes).includes("ann@example.com"))).toEqual([]);
      expect(await engine.reader.selectFrom("pieces").select("key").execute()).toHaveLength(before.length);
    });
  });
}
