import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { BenchService } from "../service.ts";

const SIZE = "128m";

export interface SmallDisk extends Disposable {
  kind: string;
  /** For the service's data. */
  folder: string;
  /** Leaves about this much room, so that the service's own write is the one that runs out. */
  fill(service: BenchService, roomBytes: number): void;
  free(service: BenchService): void;
}

function mounted(root: string): SmallDisk {
  const ballast = join(root, "ballast");
  return {
    kind: "a full tmpfs",
    folder: join(root, "data"),
    fill(_, roomBytes) {
      const { bavail, bsize } = statfsSync(root);
      try {
        writeFileSync(ballast, Buffer.alloc(Math.max(0, bavail * bsize - roomBytes)));
      } catch (error) {
        // The service took some of the room meanwhile.
        if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
      }
    },
    free: () => rmSync(ballast),
    [Symbol.dispose]() {
      execFileSync("umount", [root]);
      rmSync(root, { recursive: true });
    },
  };
}

/** A limit on the size of the process's files fails its writes as a full disk does, and needs no privilege. */
function limited(root: string): SmallDisk {
  const limit = ({ pid }: BenchService, bytes: number | "unlimited"): void => {
    if (pid) execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]);
  };
  return {
    kind: "a limit on file size",
    folder: root,
    fill: limit,
    free: (service) => limit(service, "unlimited"),
    [Symbol.dispose]: () => rmSync(root, { recursive: true }),
  };
}

/** A file system of its own, where this user may mount one. */
export function smallDisk(): SmallDisk {
  const root = mkdtempSync(join(tmpdir(), "spanwheel-disk-"));
  const { status } = spawnSync("mount", ["-t", "tmpfs", "-o", `size=${SIZE}`, "tmpfs", root]);
  return status === 0 ? mounted(root) : limited(root);
}
