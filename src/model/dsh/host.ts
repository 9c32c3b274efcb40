// The part of DeepSeek Harness that the plugins which change a turn use, as of 0.1.0-rc.8.
import type { JsonObject } from "../../lib/json.ts";

export interface Session {
  id: string;
  header: { parentSession?: string; origin?: string };
}

export interface SessionEvent {
  type: string;
  data: JsonObject;
}

export interface Message {
  id: string;
  role: "user" | "assistant";
  source: JsonObject;
  content: JsonObject[];
}

export interface Agent {
  session: Session;
  followup(message: Message): void;
  cancel(cause: { kind: "user" }): void;
  whenIdle(): Promise<void>;
}

/** Where a model call goes. */
export interface Route {
  provider: string;
  model: string;
  reasoningEffort?: string;
}

export interface PromptAssembly {
  sections: { name: string; text: string }[];
  variables: Record<string, string | undefined>;
}

export interface AssemblyRequest {
  agent?: Agent;
  scope?: Agent;
}

export interface ModelAdapter {
  providerInfo(provider: string): { id: string; name: string };
  providerRetryPolicy(provider: string): object | undefined;
  listModels(provider: string): Promise<object[]>;
  resolveModel(provider: string, model: string, signal?: AbortSignal): Promise<object>;
  stream(request: Route): AsyncIterable<object>;
}

type Next<T> = () => Promise<T>;

/** A listener that takes `next` stands in a waterfall, and the host obeys what it returns. */
interface HostEvents {
  "session/event"(session: Session, event: SessionEvent): void;
  "agent/created"(event: { agent: Agent }): void;
  "agent/inbox/claimed"(event: { agent: Agent; message: Message }): void;
  "system-prompt/assemble"(given: object, asked: AssemblyRequest, next: Next<PromptAssembly>): Promise<PromptAssembly>;
  "agent/pre-step"(event: { agent: Agent }, next: Next<object>): Promise<object>;
  "agent/request"(event: { agent: Agent }, next: Next<Route>): Promise<Route>;
  "approval/request"(event: { agent: Agent }, next: Next<string>): Promise<string>;
}

interface Loader {
  /** Resolves once every plugin has started. */
  await(): Promise<void>;
  entries(): Iterable<{ options: { id: string; config?: JsonObject }; disabled: boolean }>;
  /** Finds a package where dsh finds its own. */
  import(name: string): Promise<unknown>;
}

/** The services that a plugin asks for without waiting for them. Only the loader is in every profile. */
interface Services {
  loader: Loader;
  agentPresets?: { resolve(): Promise<{ id: string }>; mount(agentContext: object, id: string): Promise<unknown> };
  sessionPersistence?: { locate(header: Session["header"]): { kind: string; path: string } | undefined };
  subagents?: { drainContinuableDescendants(parents: Agent[]): Promise<void> };
}

export interface Host {
  on<Name extends keyof HostEvents>(event: Name, listener: HostEvents[Name], options?: { prepend: true }): void;
  effect(start: () => () => unknown): void;
  get<Name extends keyof Services>(service: Name): Services[Name];
  agentDefaultModel: { currentSelection(): Route };
  systemPrompt: { assemble(asked: AssemblyRequest): Promise<PromptAssembly> };
  llm: {
    listProviders(): { id: string }[];
    resolveModelInfo(provider: string, model: string): Promise<object>;
    /** Returns how to take it away again. */
    registerAdapter(providers: string[], adapter: ModelAdapter): () => void;
  };
}

/** The services of `Host`, which a plugin must name to be given them. */
export const HOST_SERVICES = ["agentDefaultModel", "systemPrompt", "llm"];
