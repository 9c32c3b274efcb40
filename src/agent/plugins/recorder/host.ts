import type { JsonObject } from "../../../lib/json.ts";

/** The part of OpenClaw's plugin API that the recorder uses. What older hosts lack is optional. */
export interface PluginApi {
  registrationMode?: string;
  pluginConfig?: JsonObject;
  config?: { plugins?: { entries?: Record<string, { hooks?: { allowConversationAccess?: boolean } }> } };
  logger: { warn(message: string): void };
  runtime?: { state?: { resolveStateDir?(): string } };
  on(hook: string, handler: (event: unknown, context: unknown) => undefined | Promise<void>): void;
  registerService?(service: { id: string; start(): void; stop(): Promise<void> }): void;
  lifecycle?: { onDispose?(dispose: () => Promise<void>): void };
  agent?: {
    events?: {
      registerAgentEventSubscription?(subscription: {
        id: string;
        streams: string[];
        handle(event: unknown): undefined;
      }): void;
    };
  };
}
