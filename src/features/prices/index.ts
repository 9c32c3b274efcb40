import { type Price, priceApi } from "../../api/prices.ts";
import { serve } from "../../api/server.ts";
import { unlessChanged, withVersion } from "../../api/versions.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { Feature } from "../feature.ts";
import { priceCommand } from "./command.ts";

export const prices = {
  routes(app, { store: { rules } }) {
    const read = async (): Promise<{ items: Price[] }> => ({ items: (await rules.current()).prices });
    serve(app, priceApi, {
      "GET /v1/prices": async (_request, reply) => withVersion(reply, await read()),
      "PUT /v1/prices": ({ body, caller }, reply) =>
        unlessChanged(reply, read, () => rules.setPrices(body.items, caller.name).then(read)),
    });
  },
  commands: [priceCommand],
} satisfies Feature<TrajectoryStores>;
