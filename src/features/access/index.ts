import type { Feature } from "../feature.ts";
import { accountRoutes } from "./account-routes.ts";
import { auditCommand } from "./commands/audit.ts";
import { keyCommand } from "./commands/key.ts";
import { operatorCommand } from "./commands/operator.ts";
import type { AccessStores } from "./gate.ts";
import { KeyStore } from "./keys.ts";
import { OperatorStore } from "./operators.ts";
import { sessionRoutes } from "./session-routes.ts";
import { SessionStore } from "./sessions.ts";
import { singleSignOnRoutes } from "./sso/routes.ts";

export const access = {
  stores: (engine, { home, project }) => ({
    keys: new KeyStore(home, project, engine),
    operators: new OperatorStore(home),
    sessions: new SessionStore(home),
  }),
  routes(app, context) {
    sessionRoutes(app, context);
    singleSignOnRoutes(app, context);
    accountRoutes(app, context);
  },
  commands: [auditCommand, operatorCommand, keyCommand],
} satisfies Feature<AccessStores, Omit<AccessStores, "audit" | "project" | "projects">>;

export { closeAccountsOf } from "./close-accounts.ts";
export { asOwner } from "./commands/key.ts";
export { type AccessStores, Gate } from "./gate.ts";
export { isLoopbackName, trustsLoopback } from "./loopback.ts";
export { sessionClaim } from "./session-cookie.ts";
export { type OidcOptions, singleSignOnOf, withOidcOptions } from "./sso/options.ts";
