import type { ReactNode } from "react";
import logo from "./logo.svg";

export const Brand = (): ReactNode => (
  <span className="brand">
    <img src={logo} alt="" width={22} height={22} /> Spanwheel
  </span>
);
