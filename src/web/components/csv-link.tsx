import { Download } from "lucide-react";
import type { ReactNode } from "react";
import type { Name, QueryOf } from "../../api/client.ts";
import { PREFIX } from "../lib/project.ts";
import { type Params, withParams } from "../lib/url.ts";

type WithCsv = { [Of in Name]: "csv" extends QueryOf<Of>["format" & keyof QueryOf<Of>] ? Of : never }[Name];

/** Downloads every row that the query finds, whichever page is shown. */
export const CsvLink = ({ route, query }: { route: WithCsv; query: Params }): ReactNode => (
  <a
    className="button"
    title="Download every row that matches"
    href={withParams(PREFIX + route.slice(route.indexOf("/")), { ...query, cursor: null, limit: null, format: "csv" })}
    download
  >
    <Download /> CSV
  </a>
);
