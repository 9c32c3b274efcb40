import { asObject, type JsonObject } from "../../lib/json.ts";

export type HookHandler = (event: JsonObject, context: JsonObject) => void;

/**
 * Makes a handler safe on a hook that could alter the run: it is synchronous, cannot throw and returns nothing.
 * On such hooks the host takes a returned value as an instruction, and a throw blocks the call.
 */
export const observe =
  (handler: HookHandler, onError: (error: unknown) => void) =>
  (event: unknown, context?: unknown): undefined => {
    const report = (error: unknown): void => {
      try {
        onError(error);
      } catch {
        // Nothing is left to tell.
      }
    };
    try {
      const returned: unknown = handler(asObject(event) ?? {}, asObject(context) ?? {});
      if (returned instanceof Promise) returned.catch(report);
    } catch (error) {
      report(error);
    }
  };
