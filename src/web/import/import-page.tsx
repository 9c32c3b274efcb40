import { FileUp } from "lucide-react";
import { type DragEvent, type ReactNode, useState } from "react";
import type { ImportReport } from "../../api/datasets.ts";
import { MAX_UPLOAD_BYTES, MAX_UPLOAD_FILES, UPLOAD_LIMITS, UPLOAD_TOO_LARGE } from "../../api/import-text.ts";
import { api } from "../api/client.ts";
import { useSubmit } from "../api/submit.ts";
import { OperatorOnly } from "../components/access.tsx";
import { Input } from "../components/form.tsx";
import { Card, Page } from "../components/layout.tsx";
import { Failure, Notice } from "../components/states.tsx";
import { plural } from "../lib/format.ts";
import { PROJECT_FLAG } from "../lib/project.ts";
import { useUrlState } from "../lib/url.ts";
import { Imported } from "./imported.tsx";

function upload(files: File[], agent: string | undefined): Promise<ImportReport> {
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (size > MAX_UPLOAD_BYTES || files.length > MAX_UPLOAD_FILES) throw new Error(UPLOAD_TOO_LARGE);
  const body = new FormData();
  for (const file of files) body.append("file", file);
  return api.call("POST /v1/imports/files", { query: { agent }, body });
}

function Importer(): ReactNode {
  const [agent, setAgent] = useState(useUrlState().params.agent ?? "");
  const [count, setCount] = useState(0);
  const [isOver, setIsOver] = useState(false);
  const [isFolderDropped, setFolderDropped] = useState(false);
  const [done, setDone] = useState<{ report: ImportReport; agent?: string }>();
  const { submit, noteChange, isPending, error } = useSubmit(async (files: File[]) => {
    const named = agent.trim() || undefined;
    setCount(files.length);
    setDone(undefined);
    setDone({ report: await upload(files, named), agent: named });
  });
  function take(files: FileList | null): void {
    noteChange();
    if (files?.length) submit([...files]);
  }
  function hover(event: DragEvent): void {
    event.preventDefault();
    setIsOver(event.type === "dragover");
  }
  function drop(event: DragEvent): void {
    hover(event);
    const hasFolder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
    setFolderDropped(hasFolder);
    if (!hasFolder) take(event.dataTransfer.files);
  }
  return (
    <>
      <Card>
        <div className="stack">
          <Input
            label="Agent"
            hint="Optional. The name for whatever does not name its own agent; a later import cannot change it."
            value={agent}
            onChange={({ target }) => setAgent(target.value)}
          />
          <label className="drop-zone" data-over={isOver} onDragOver={hover} onDragLeave={hover} onDrop={drop}>
            <FileUp />
            <strong role="status">
              {isPending ? `Importing ${plural(count, "file")}…` : "Drop files here, or choose them"}
            </strong>
            {isPending && <progress aria-label="Importing" />}
            <small>JSON, JSON Lines or CSV, gzipped or not; {UPLOAD_LIMITS}.</small>
            <input
              className="visually-hidden"
              type="file"
              multiple
              disabled={isPending}
              onChange={({ target }) => {
                take(target.files);
                // Choosing the same file again would otherwise change nothing.
                target.value = "";
              }}
            />
          </label>
          {isFolderDropped && (
            <Notice tone="unknown">
              Drop the files themselves. For a whole folder, run <code>spanwheel import{PROJECT_FLAG}</code>.
            </Notice>
          )}
          <Failure error={error} />
        </div>
      </Card>
      {done && <Imported {...done} />}
    </>
  );
}

export const ImportPage = (): ReactNode => (
  <Page
    title="Import"
    lead="Chat logs in OpenAI's or Anthropic's format, Claude Code's transcripts, and traces from OTLP files, Jaeger, Tempo, Langfuse or Phoenix. A file counts once, however often it is imported."
  >
    <OperatorOnly to="import files">
      <Importer />
    </OperatorOnly>
  </Page>
);
