/** How the audit log names someone who acts on the data folder directly. */
export const localActor = (): string => `cli:${process.env.USER ?? process.env.USERNAME ?? process.getuid?.()}`;
