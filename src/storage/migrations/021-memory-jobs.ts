export async function queueReflections(): Promise<void> {}
