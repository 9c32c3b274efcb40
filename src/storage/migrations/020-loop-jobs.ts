export async function queueLoopWork(): Promise<void> {}
