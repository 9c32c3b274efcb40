import { mcpApi } from "../../api/mcp.ts";
import { serve } from "../../api/server.ts";
import type { Feature } from "../feature.ts";
import type { TurnNeeds } from "../turns/index.ts";

export const mcp = {
  routes(app, { store }) {
    serve(app, mcpApi, {
      async "POST /mcp"({ caller, headers, body, log }, reply) {
        // Most services are never asked, and are spared the library's memory.
        const { answer } = await import("./server.ts");
        return reply.send(await answer({ store, caller, log }, headers, body));
      },
    });
    // Clients ask for a stream of notifications, and this is the protocol's way to say that there is none.
    app.route({
      method: ["GET", "DELETE"],
      url: "/mcp",
      config: { access: "public" },
      schema: { hide: true },
      handler: (_request, reply) => reply.code(405).header("allow", "POST").send(),
    });
  },
} satisfies Feature<TurnNeeds>;
