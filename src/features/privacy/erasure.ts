export type ErasureStore = { wipe(): Promise<boolean> }; // TEMP
