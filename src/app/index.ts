export { placeOf } from "../features/command-options.ts";
export { buildLocalApp } from "./app.ts";
export { buildProgram } from "./cli/program.ts";
export { type ServiceOptions, startService } from "./service.ts";
export { openStore, type Store, storeOn } from "./store.ts";
