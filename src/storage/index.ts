export { arrivalOf } from "./arrival.ts";
export { type Engine, together } from "./engine.ts";
export { jobQueue } from "./jobs.ts";
export { openEngine } from "./open.ts";
export { databaseFile, openSqlite } from "./sqlite/engine.ts";
