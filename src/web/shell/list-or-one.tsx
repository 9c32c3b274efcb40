import type { ComponentType, ReactNode } from "react";
import { useUrlState } from "../lib/url.ts";

/** A list's address shows one of its items when it has an `id`. */
export function ListOrOne({ List, One }: { List: ComponentType; One: ComponentType<{ id: string }> }): ReactNode {
  const { id } = useUrlState().params;
  return id === undefined ? <List /> : <One key={id} id={id} />;
}
