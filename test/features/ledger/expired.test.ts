import { expect, onTestFinished, test, vi } from "vitest";
import { spansOf, turn } from "../../support/turns.ts";
import { trainingService } from "../training/support.ts";

const { service, op, prepare, open } = await trainingService();

test("a user or conversation whose turns have expired is still found in the ledger", async () => {
  await service.send(
    spansOf([turn({ asked: "A", user: "ada" }), turn({ asked: "B", talk: "c" }), turn({ asked: "C" })]),
  );
  await prepare("shop");
  const training = await open("shop");
  await training.examples();
  await service.store.retention.save({ days: 1 }, "test");
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 3 * 86_400_000);
  onTestFinished(() => clock.mockRestore());
  expect(await service.store.retention.sweep()).toBe(3);
  clock.mockRestore();

  const learnedBy = async (subject: object) => (await op.call("/v1/erasures", subject)).learned_by.map(({ id }) => id);
  expect(await learnedBy({ type: "user", id: "ada", agent: "another" })).toEqual([]);
  expect(await learnedBy({ type: "user", id: "ada" })).toEqual([training.id]);
  expect(await learnedBy({ type: "conversation", id: "c" })).toEqual([training.id]);
  expect(await training.sources()).toHaveLength(1);
});
