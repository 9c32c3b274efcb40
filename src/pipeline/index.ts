export { Indexer } from "./indexer.ts";
export { Ingest } from "./ingest.ts";
export { Screen } from "./screen/screen.ts";
