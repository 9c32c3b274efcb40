#!/usr/bin/env node
// Nothing is imported before the check, so that an old Node gets as far as the message.
const MINIMUM_NODE = "24.16";

if (process.versions.node.localeCompare(MINIMUM_NODE, "en", { numeric: true }) < 0) {
  console.error(`spanwheel needs Node ${MINIMUM_NODE} or later; this is Node ${process.versions.node}.`);
  process.exit(1);
}
// Only at its start can Node be told to keep 32 MB for young objects, where a busy service would grow that to 128.
const YOUNG_HEAP = "--max-semi-space-size";
const SIZED = new Map([
  ["serve", { flags: [`${YOUNG_HEAP}=16`], env: {} }],
  // An import holds little at a time, so V8 collects early, and glibc hands back what is freed.
  [
    "import",
    {
      flags: [`${YOUNG_HEAP}=2`, "--heap-growing-percent=50"],
      env: { MALLOC_ARENA_MAX: "1", MALLOC_MMAP_THRESHOLD_: "1048576", MALLOC_TRIM_THRESHOLD_: "1048576" },
    },
  ],
]);
const sized = SIZED.get(process.argv[2] ?? "");
const isSized = [...process.execArgv, process.env.NODE_OPTIONS].join(" ").includes(YOUNG_HEAP);
// A process manager's channel to this process would not outlive the restart.
if (sized && !isSized && !process.channel && process.platform !== "win32") {
  // Each of V8's helper threads holds memory of its own; 0 sizes their pool by the machine.
  const flags = [...sized.flags, "--v8-pool-size=0", ...process.execArgv];
  const command = [process.execPath, ...flags, import.meta.filename, ...process.argv.slice(2)];
  process.execve?.(process.execPath, command, { ...sized.env, ...process.env });
}
await import("./main.ts");
