import { access } from "../features/access/index.ts";
import { alerts } from "../features/alerts/index.ts";
import { backup } from "../features/backup/index.ts";
import { connect } from "../features/connect/index.ts";
import { datasets } from "../features/datasets/index.ts";
import type { Feature } from "../features/feature.ts";
import { feedback } from "../features/feedback/index.ts";
import { jaeger } from "../features/jaeger/index.ts";
import { loop } from "../features/loop/index.ts";
import { memory } from "../features/memory/index.ts";
import { privacy } from "../features/privacy/index.ts";
import { releases } from "../features/releases/index.ts";
import { rules } from "../features/rules/index.ts";
import { statistics } from "../features/statistics/index.ts";
import { tasks } from "../features/tasks/index.ts";
import { turns } from "../features/turns/index.ts";
import type { Store } from "./store.ts";

/** In the order of the command line's help. */
export const features: readonly Feature<Store>[] = [
  connect,
  turns,
  statistics,
  jaeger,
  rules,
  feedback,
  tasks,
  releases,
  loop,
  memory,
  datasets,
  privacy,
  backup,
  alerts,
  access,
];
