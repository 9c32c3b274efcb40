// A new feature is one line here.
export { access } from "../features/access/index.ts";
export { alerts } from "../features/alerts/index.ts";
export { backup } from "../features/backup/index.ts";
export { connect } from "../features/connect/index.ts";
export { datasets } from "../features/datasets/index.ts";
export { feedback } from "../features/feedback/index.ts";
export { jaeger } from "../features/jaeger/index.ts";
export { loop } from "../features/loop/index.ts";
export { memory } from "../features/memory/index.ts";
export { privacy } from "../features/privacy/index.ts";
export { releases } from "../features/releases/index.ts";
export { rules } from "../features/rules/index.ts";
export { statistics } from "../features/statistics/index.ts";
export { tasks } from "../features/tasks/index.ts";
export { turns } from "../features/turns/index.ts";
