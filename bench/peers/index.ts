import { jaeger } from "./jaeger.ts";
import { mlflow } from "./mlflow.ts";
import type { Peer } from "./peer.ts";
import { phoenix } from "./phoenix.ts";

export type { Peer };

/** Each installs itself outside the repository on first use, which needs Python 3 or, for Jaeger, Go. */
export const PEERS: Record<string, Peer> = { mlflow, phoenix, jaeger };
