import type { AuditStore } from "../../model/audit.ts";
import type { JobQueue } from "../../storage/jobs.ts";
import type { JudgeStores } from "../loop/index.ts";
import type { MiningStores } from "../tasks/index.ts";
import type { LabelStore } from "./label-store.ts";
import type { QueueStore } from "./queue-store.ts";

export interface ReviewStores {
  reviewQueues: QueueStore;
  reviewLabels: LabelStore;
  /** By trajectory id. */
  reviewJudging: JobQueue;
}

export type ReviewNeeds = ReviewStores & MiningStores & JudgeStores & { audit: AuditStore };
