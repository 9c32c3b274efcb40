import type { Context } from "../../app/context.ts";
import type { Store } from "../../app/store.ts";
import type { Feature } from "../feature.ts";
import { accountRoutes } from "./account-routes.ts";
import { auditCommand } from "./commands/audit.ts";
import { keyCommand } from "./commands/key.ts";
import { operatorCommand } from "./commands/operator.ts";
import { keyStore } from "./key-store.ts";
import { operatorStore } from "./operator-store.ts";
import { sessionRoutes } from "./session-routes.ts";
import { sessionStore } from "./session-store.ts";

export const access: Feature<Store> = {
  stores: (engine) => ({ keys: keyStore(engine), operators: operatorStore(engine), sessions: sessionStore(engine) }),
  routes(app, context) {
    sessionRoutes(app, context as Context);
    accountRoutes(app, context as Context);
  },
  commands: [auditCommand, operatorCommand, keyCommand],
};

export { type AccessStores, Gate } from "./gate.ts";
export { type ApiKey, createKey } from "./keys.ts";
export { isLoopbackName, trustsLoopback } from "./loopback.ts";
export { createOperator, issueSetupToken } from "./operators.ts";
export { hashPassword } from "./passwords.ts";
export { RECOVERY_ACTION, recoveryWarnings } from "./recovery.ts";
export { sessionClaim } from "./session-cookie.ts";
export { ATTEMPTS_PER_ADDRESS, ATTEMPTS_PER_NAME, AUDITED_UNKNOWN_NAMES, SESSION_MS } from "./sign-in.ts";
