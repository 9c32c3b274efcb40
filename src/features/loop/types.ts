export type { Expectation, Split, Splits, Task } from "../../api/tasks.ts"; // TEMP
export { SPLITS } from "../../model/tasks.ts"; // TEMP
