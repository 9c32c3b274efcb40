import type { ComponentProps, ReactNode } from "react";

/** A button without words. Its label is what a screen reader says, and its tooltip. */
export const IconButton = ({ label, ...props }: { label: string } & ComponentProps<"button">): ReactNode => (
  <button type="button" className="icon-button" aria-label={label} title={label} {...props} />
);
