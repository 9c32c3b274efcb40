// The import rules, which `npm run lint` checks. docs/contributing.md explains them.

/** A folder imports only those before it in this list. */
const LAYERS = ["lib", "model", "api", "otlp", "analysis", "storage", "pipeline", "features", "app"];
/** These run in a browser or inside users' agents, so they take nothing of the service with them. */
const CLIENTS = ["web", "agent"];
const FEATURE = "^src/features/([^/]+)/";
const FEATURE_INDEX = `${FEATURE}index[.]ts$`;
const PLUGIN = "^src/agent/plugins/([^/]+)/";
/** What tests may import: the entry points, the contracts, and the pure code that everything shares. */
const FRONT_DOORS = ["/(index|library)[.]ts$", "^src/(lib|model|api|web/lib)/"];

const within = (folders) => `^src/(${folders.join("|")})/`;
const forbid = (name, from, to, scope = "module") => ({ name, severity: "error", scope, from, to });
const importsOnly = (folder, allowed) =>
  forbid(`layer-${folder}`, { path: within([folder]) }, { path: "^src/", pathNot: within([folder, ...allowed]) });

export default {
  forbidden: [
    ...LAYERS.map((layer, at) => importsOnly(layer, LAYERS.slice(0, at))),
    ...CLIENTS.map((client) => importsOnly(client, ["lib", "model", "api"])),
    forbid(
      "feature-through-index",
      { path: FEATURE },
      { path: FEATURE, pathNot: ["^src/features/$1/", FEATURE_INDEX] },
    ),
    forbid("app-through-index", { path: "^src/app/" }, { path: FEATURE, pathNot: FEATURE_INDEX }),
    forbid("no-cycle-of-files", { path: "^src/" }, { circular: true }),
    forbid("no-cycle-of-folders", { path: "^src/" }, { circular: true }, "folder"),
    forbid("plugins-apart", { path: PLUGIN }, { path: PLUGIN, pathNot: "^src/agent/plugins/$1/" }),
    forbid(
      "apply-records-nothing",
      { path: "^src/agent/plugins/(dsh-)?apply/" },
      { path: "^src/agent/(recording|sdk)/|@opentelemetry/", reachable: true },
    ),
    forbid("tests-through-front-doors", { path: "^test/" }, { path: "^src/", pathNot: FRONT_DOORS }),
  ],
  options: {
    parser: "tsc",
    // An import of types ties two folders together like any other.
    tsPreCompilationDeps: true,
    doNotFollow: "node_modules",
    exclude: "^test/fixtures/",
  },
};
