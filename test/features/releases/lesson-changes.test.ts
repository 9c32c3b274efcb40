import { expect, onTestFinished, test } from "vitest";
import { startTestService } from "../../support/service.ts";
import { agentOn } from "../memory/support.ts";

test("lesson changes are between any two of an agent's releases, and never another agent's", async () => {
  const service = await startTestService({ background: false });
  onTestFinished(() => service.close());
  const shop = agentOn(service.store, "shop");
  const tea = await shop.add("Serve tea hot.");
  const first = await shop.release();
  await shop.add("Pack glass in straw.");
  const second = await shop.release({ lessons: { add: "proposed", retire: [tea.id] } });
  async function changes(query: string) {
    const { total, added, removed } = await service.get(`/v1/agents/shop/lessons/changes?${query}`);
    return [total, ...[added, removed].map((lessons) => lessons.map(({ content }) => content))];
  }
  expect(await changes(`to=${first.id}`)).toEqual([1, ["Serve tea hot."], []]);
  expect(await changes(`from=${second.id}&to=${first.id}`)).toEqual([1, ["Serve tea hot."], ["Pack glass in straw."]]);
  expect(await changes(`from=${second.id}`)).toEqual([0, [], ["Pack glass in straw."]]);
  expect((await service.request(`/v1/agents/other/lessons/changes?to=${first.id}`)).status).toBe(404);
});
