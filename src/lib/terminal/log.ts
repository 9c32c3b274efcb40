import type { Log } from "../log.ts";

const write = (details: object, message: string): void => console.error(`spanwheel: ${message}`, details);

/** For commands that run the service's own code without the service. */
export const terminalLog: Log = { info: () => {}, warn: write, error: write };
