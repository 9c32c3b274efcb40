import type { ReactNode } from "react";

export const Questions = (): ReactNode => null;
