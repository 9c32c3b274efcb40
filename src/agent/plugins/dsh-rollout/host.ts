import type { Agent, Host, Route, Session, SessionEvent } from "../../../model/dsh/host.ts";

export interface SeedEvent extends SessionEvent {
  seq: number;
  time: number;
  /** Set on what the model sees. */
  surfaceOp?: "append";
}

export interface AgentHandle {
  agent: Agent;
  dispose(): Promise<void>;
}

export interface RolloutHost extends Host {
  agents: {
    create(options: {
      sessionId: string;
      meta: { cwd: string; agentPreset?: string };
      agentOptions: Route;
      seed?: SeedEvent[];
      setup(agentContext: object): Promise<void>;
    }): Promise<AgentHandle>;
  };
  sessions: { flush(session: Session): Promise<unknown> };
  /** A guard denies a call by giving a reason. */
  tools: { guard(guard: (call: { name: string; agent?: Agent }) => string | undefined): void };
}
