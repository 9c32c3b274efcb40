import { join } from "node:path";
import { expect, test } from "vitest";
import { openStore } from "../../../src/app/index.ts";
import { backUp, restore } from "../../../src/features/backup/index.ts";
import { locationOf } from "../../support/location.ts";
import { inProject, keptFolder, makeProject, serviceWithOwner } from "../../support/projects.ts";
import { clientOf } from "../../support/service.ts";
import { turn } from "../feedback/turns.ts";

const inputs = async (client) => (await client.trajectories()).map(({ input }) => input);

test("a backup holds every project, and one of them can be backed up and restored alone", async () => {
  const { service, owner } = await serviceWithOwner();
  const [folder, here] = [keptFolder(), locationOf(service.data)];
  const [all, alone] = [join(folder, "all.db"), join(folder, "shop.db")];
  const shop = await makeProject(owner, "shop");
  await Promise.all([
    shop.send(turn("a", { input: "walrus" }).spans),
    service.send(turn("a", { input: "heron" }).spans),
  ]);
  expect(await backUp(here, all)).toEqual(["default", "shop"]);
  expect(await backUp({ ...here, project: "shop" }, alone)).toEqual(["shop"]);

  const data = join(folder, "restored");
  expect(await restore(all, locationOf(data))).toEqual(["default", "shop"]);
  const restored = await serviceWithOwner({ data });
  await expect.poll(() => inputs(clientOf(restored.service.url, shop.key))).toEqual(["walrus"]);
  await expect.poll(() => inputs(restored.owner)).toEqual(["heron"]);

  await expect(restore(all, { ...here, project: "shop" })).rejects.toThrow("there is a project shop already");
  await expect(restore(all, { ...here, project: "bank" })).rejects.toThrow("no project bank, but only default, shop");
  await restore(all, { ...here, project: "beside", from: "shop" });
  await backUp({ ...here, project: "default" }, join(folder, "default.db"));
  await expect(restore(join(folder, "default.db"), { ...here, project: "bank" })).rejects.toThrow("but only default;");
  await restore(all, { ...here, project: "bank", from: "default" });
  await expect.poll(() => inputs(inProject(owner, "bank"))).toEqual(["heron"]);
  await owner.request("/v1/projects/shop", { method: "DELETE" });
  await restore(all, { ...here, project: "shop" });
  await restore(alone, { ...here, project: "copy" });
  for (const name of ["shop", "copy", "beside"])
    await expect.poll(() => inputs(inProject(owner, name))).toEqual(["walrus"]);

  const lone = locationOf(join(folder, "lone"));
  expect(await restore(all, { ...lone, project: "default" })).toEqual(["default"]);
  const store = await openStore(lone);
  expect(await store.projects.others().finally(() => store.close())).toEqual([]);
});
