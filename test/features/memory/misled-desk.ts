// A scripted agent whose turn fails whenever it is told the lesson on cards, which "charge" finds for a battery too.
import { vi } from "vitest";
import type { Store } from "../../../src/app/index.ts";
import { arrivalOf, stored } from "../../storage/contract.ts";
import { START_MS } from "../../support/spans.ts";
import { turn } from "../feedback/turns.ts";
import { agentOn, work } from "./support.ts";

export const CARD = "Refund a double card charge";
export const BATTERY = "If the battery will not charge, swap the cable";
export const REQUEST = "My battery does not charge";

/** Lessons' and runs' ids are fixed, and with them the coins of exploration. */
export async function misledDesk(store: Store, agent: string, contents = [CARD, BATTERY]) {
  const desk = agentOn(store, agent);
  const ids = contents.map((_, n) => `les_${agent}${n}`);
  const made = { agent, kind: "lesson", status: "proposed", source: "manual", created_by: "test" };
  const lessons = contents.map((content, n) => ({
    id: ids[n],
    content,
    ...made,
    created_at: new Date().toISOString(),
  }));
  await store.lessons.change(agent, (writer) => writer.add(lessons));
  await desk.release();
  await desk.configure({ explore_rate: 0.5 });
  let served = 0;
  return {
    ...desk,
    ids,
    train: (hold_back = 0) =>
      desk.api.call("POST /v1/agents/:agent/rankers", { params: { agent }, body: { hold_back } }),
    compare: (id: string) => desk.api.call("GET /v1/rankers/:id/comparison", { params: { id } }),
    /** Recalls and records turns, each by default a conversation of its own, and waits until they are tied. */
    async serve(count: number, { fails = (told: string[]) => told.includes(CARD), conversation, user } = {}) {
      const turns = Array.from({ length: count }, async () => {
        const run = `${agent}-${served++}`;
        const ids = { run, conversation: conversation ?? run, user };
        const body = { query: REQUEST, run_id: run, conversation_id: ids.conversation, user_id: user };
        const { recall_id, lessons, memories } = await desk.post("recall", body);
        const failed = fails([...lessons, ...memories].map(({ content }) => content));
        return { recall_id, ...turn(agent, { input: REQUEST, start: Date.now() - START_MS, failed, ...ids }) };
      });
      const recorded = await Promise.all(turns);
      await stored(
        store,
        recorded.map(({ spans }) => arrivalOf(spans)),
      );
      // A recall is written after its answer.
      const written = ({ recall_id: id }) => desk.api.call("GET /v1/recalls/:id", { params: { id } });
      await vi.waitFor(() => Promise.all(recorded.map(written)), { interval: 2, timeout: 20_000 });
      await work(store);
      return recorded;
    },
  };
}
