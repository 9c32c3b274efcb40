import {
  context,
  logs,
  ProxyTracerProvider,
  propagation,
  type Tracer,
  type TracerProvider,
  trace,
} from "@opentelemetry/api";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { NodeSDK } from "@opentelemetry/sdk-node";
import { messageOf } from "../../lib/text.ts";
import { registered } from "./globals.ts";
import { SpoolProcessor } from "./processor.ts";
import type { Config } from "./settings.ts";
import type { SpanCounts, Spanwheel } from "./types.ts";

export interface Tracing extends Pick<Spanwheel, "flush" | "shutdown" | "spans"> {
  tracer: Tracer;
}

const SCOPE = "spanwheel";
const GLOBAL_APIS = { trace, context, propagation, logs };
/** The providers that we started, which a second `startSpanwheel` finds registered. */
const OWN_PROVIDERS = new WeakMap<TracerProvider, SpoolProcessor>();

async function succeeds(action: () => unknown, { warn }: Config): Promise<boolean> {
  try {
    await action();
    return true;
  } catch (error) {
    warn(`cannot flush spans: ${messageOf(error)}`);
    return false;
  }
}

/** The application decides where its provider's spans go, and when it stops. */
function borrow(provider: TracerProvider & { forceFlush?(): Promise<void> }, config: Config): Tracing {
  const own = OWN_PROVIDERS.get(provider);
  const flush = (): Promise<boolean> => own?.flush() ?? succeeds(() => provider.forceFlush?.(), config);
  const spans = (): SpanCounts => own?.counts() ?? { waiting: 0, lost: 0 };
  return { tracer: provider.getTracer(SCOPE), flush, shutdown: flush, spans };
}

/** A provider without a delegate records nothing. */
const switchedOff = (config: Config): Tracing => borrow(new ProxyTracerProvider(), config);

function startOwn(config: Config): Tracing {
  const processor = new SpoolProcessor(config);
  const sdk = new NodeSDK({
    resource: resourceFromAttributes(config.settings.resource),
    // The detectors would add the host's name, the user's name and the command line.
    autoDetectResources: false,
    spanProcessors: [processor],
    metricReaders: [],
    logRecordProcessors: [],
  });
  const vacant = Object.entries(GLOBAL_APIS).filter(([name]) => !(name in registered()));
  sdk.start();
  if (!registered().trace) {
    config.warn(
      "nothing is recorded: OpenTelemetry is disabled, or another version of its API is in use without a provider",
    );
  }

  async function stop(): Promise<boolean> {
    const delivered = await processor.stop();
    for (const [, api] of vacant) api.disable();
    return (await succeeds(() => sdk.shutdown(), config)) && delivered;
  }
  let stopped: Promise<boolean> | undefined;
  const provider = registered().trace?.getDelegate();
  if (provider) OWN_PROVIDERS.set(provider, processor);
  return {
    tracer: trace.getTracer(SCOPE),
    flush: () => stopped ?? processor.flush(),
    shutdown: () => (stopped ??= stop()),
    spans: () => processor.counts(),
  };
}

export function startTracing(config: Config, given: TracerProvider | undefined): Tracing {
  const { enabled, url } = config.settings;
  if (!enabled) return switchedOff(config);
  const provider = given ?? registered().trace?.getDelegate();
  if (provider) return borrow(provider, config);
  return url === undefined ? switchedOff(config) : startOwn(config);
}
