import { AsyncLocalStorage } from "node:async_hooks";
import { type Context, type ContextManager, ROOT_CONTEXT, type TracerProvider } from "@opentelemetry/api";

interface Registered {
  trace?: TracerProvider & { getDelegate(): TracerProvider };
  context?: ContextManager;
  propagation?: object;
  logs?: object;
}

/**
 * What the process has registered with OpenTelemetry. It is read from the API's shared slot, because our copy of the
 * API ignores whatever an older copy registered, and many applications have one.
 */
export const registered = (): Registered => Reflect.get(globalThis, Symbol.for("opentelemetry.js.api.1")) ?? {};

/** Keeps steps nested in an application that has a provider and no context manager. */
const fallback = new AsyncLocalStorage<Context>();

export const activeContext = (): Context => registered().context?.active() ?? fallback.getStore() ?? ROOT_CONTEXT;

export function runInContext<T>(context: Context, run: () => T): T {
  const manager = registered().context;
  return manager ? manager.with(context, run) : fallback.run(context, run);
}
