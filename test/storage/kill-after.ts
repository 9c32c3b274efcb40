// Loaded with `--import` into each thread of a service. KILL_AFTER lists patterns as JSON: once SQL statements have
// matched them one after another, the process gets SIGKILL. A timer could not hit a step that takes a millisecond.
import { StatementSync } from "node:sqlite";

const awaited: RegExp[] = JSON.parse(process.env.KILL_AFTER!).map((pattern: string) => new RegExp(pattern, "i"));

for (const method of ["run", "all"] as const) {
  const execute = StatementSync.prototype[method];
  StatementSync.prototype[method] = function (...parameters) {
    const result = execute.apply(this, parameters);
    if (awaited[0]?.test(this.sourceSQL)) awaited.shift();
    if (awaited.length === 0) process.kill(process.pid, "SIGKILL");
    return result;
  };
}
