// The index follows the spans: by parts while a long turn runs, and past any bad trace. Each engine's test file runs this suite.
import { describe, expect, test } from "vitest";
import { toolStatistics } from "../../src/features/statistics/index.ts";
import { Indexer } from "../../src/pipeline/index.ts";
import { arrivalOf } from "../../src/storage/index.ts";
import { silentLog } from "../support/service.ts";
import { decoded, OK, result, trace } from "../support/spans.ts";

const range = (from: number, count: number) => Array.from({ length: count }, (_, at) => from + at);

export function indexingContract(opened) {
  const append = (...traces: object[][]) =>
    opened().traces.append(traces.map((spans) => arrivalOf({ owner: null, spans: decoded(spans) })));
  const listed = async (filter = {}) => (await opened().turns.list(filter, { limit: 1000 })).items;
  const unsearched = () => opened().traces.countUnsearched(1);

  /** An indexer that notes how many chunks each of its reads took. */
  function watched(traces = {}) {
    const [store, reads] = [opened(), [] as number[]];
    const readPacked = async (wanted) => {
      const packed = await store.traces.readPacked(wanted);
      reads.push(packed.chunks.length);
      return packed;
    };
    const indexer = new Indexer({ ...store, traces: { ...store.traces, readPacked, ...traces } }, silentLog);
    async function show(spans: object[]) {
      await append(spans);
      await indexer.freshen({ withText: false });
      await expect.poll(() => store.traces.backlog([])).toBe(0);
    }
    return { indexer, reads, show };
  }

  describe("a long running turn", () => {
    const call = (tool, id: number) =>
      tool(id, 1, `t${id % 3}`, id % 7 ? result(`word${id}`) : result({ error: "no" }), {
        start: id,
        duration: 2 ** (id % 5),
        status: OK,
      });

    test("grows by its new spans alone, to what deriving it whole gives", async () => {
      const { tool, model } = trace();
      const { indexer, reads, show } = watched();
      const tokens = { "gen_ai.usage.input_tokens": 5, "gen_ai.usage.output_tokens": 2 };
      for (const first of [100, 200, 300, 2])
        await show([...range(first, 90).map((id) => call(tool, id)), model(first + 95, 1, tokens, { start: first })]);
      await show([tool(900, 1, "late", {}, { start: 900 })]);
      expect(reads).toEqual([1, 1, 1, 1, 1]);
      const shown = async () => ({
        turns: (await listed({ tool: "late" })).map(({ calls, ...turn }) => turn),
        tools: await toolStatistics(opened().stats, {}),
      });
      const byParts = await shown();
      expect(byParts.turns).toMatchObject([{ complete: false, model_call_count: 4, usage: { input_tokens: 20 } }]);
      expect(byParts.tools.map(({ calls }) => calls)).toEqual([120, 120, 120, 1]);
      expect([await unsearched(), await opened().traces.hasUnread()]).toEqual([1, true]);

      await indexer.catchUp();
      expect([reads.at(-1), await unsearched(), await shown()]).toEqual([5, 0, byParts]);
      expect(await listed({ q: "word101 word303" })).toHaveLength(1);
    });

    test("counts a span once that comes again in another batch, and goes on by parts afterwards", async () => {
      const { tool } = trace();
      const { reads, show } = watched();
      for (const ids of [range(2, 40), range(42, 5), [46, 47], [48]]) await show(ids.map((id) => tool(id, 1, "t")));
      expect(await toolStatistics(opened().stats, {})).toMatchObject([{ calls: 47 }]);
      expect(reads).toEqual([1, 1, 1, 3, 1]);
    });

    test("takes another name at once when the span that it was named after comes", async () => {
      const { tool, span } = trace();
      const { show } = watched();
      await show(range(2, 40).map((id) => tool(id, 1, "t")));
      await show([span(1, 0x999, "step")]);
      expect(await listed()).toMatchObject([{ id: expect.stringMatching(/0999$/) }]);
    });

    test.each([
      ["a root", ({ agent }) => agent(1, null)],
      ["an agent under a caller's span", ({ agent }) => agent(1, 999)],
      ["a request's handler", ({ span }) => span(1, 999, "POST", {}, { kind: 2 })],
    ])("ends at once with %s", async (_, top) => {
      const makers = trace();
      const { show } = watched();
      await show(range(2, 40).map((id) => makers.tool(id, 1, "t")));
      await show([makers.tool(50, 1, "t")]);
      await show([top(makers)]);
      expect((await listed()).map(({ complete, calls }) => [complete, calls.length])).toEqual([[true, 41]]);
    });
  });

  test("an index that stays behind lists and filters turns first, says that search lacks them, and adds their text", async () => {
    const { indexer } = watched();
    async function burst(word: string) {
      const turns = range(0, 50).map((at) => {
        const { agent, tool } = trace();
        const text = `${word} ${word}${at} ${"pad ".repeat(3500)}`;
        return [agent(1, null), ...range(2, 7).map((id) => tool(id, 1, "t", result(text)))];
      });
      await append(...turns);
      await indexer.jobs[0].step();
    }
    const found = async (q: string) => [
      (await listed({ tool: "t" })).length,
      (await listed({ q })).length,
      await unsearched(),
    ];
    await burst("first");
    expect(await found("first")).toEqual([50, 50, 0]);
    await burst("second");
    expect(await found("second")).toEqual([100, 0, 50]);
    await indexer.catchUp();
    expect(await found("second")).toEqual([100, 50, 0]);
    expect(await found("second7")).toEqual([100, 1, 0]);
    expect(await toolStatistics(opened().stats, {})).toMatchObject([{ calls: 700 }]);
  });

  test("a trace whose turns the store refuses is listed with the reason, and stops no other", async () => {
    const traces = range(0, 5).map(() => trace());
    await append(...traces.map(({ agent, tool }) => [agent(1, null), tool(2, 1, "t")]));
    const spoil = (one) =>
      one.traceId === traces[2].traceId && !one.fault ? { ...one, turns: [{ ...one.turns[0], agent: null }] } : one;
    await watched({
      replaceTurns: (all, generation) => opened().traces.replaceTurns(all.map(spoil), generation),
    }).indexer.catchUp();
    expect((await listed()).filter((turn) => turn.derivation_error)).toMatchObject([{ trace_id: traces[2].traceId }]);
    expect([await toolStatistics(opened().stats, {}), await unsearched()]).toMatchObject([[{ calls: 4 }], 0]);
  });
}
