import { ingest } from "../ingest.ts";
import { several } from "../lists.ts";
import { bytesOf } from "../otlp.ts";
import { BenchService } from "../service.ts";
import { figure, MB, type Row, shown } from "../table.ts";
import { SupportDesk } from "./support-desk.ts";

const CONVERSATIONS = 1000;

export async function measureConversations(): Promise<Row[]> {
  const desk = new SupportDesk();
  const requests = several(CONVERSATIONS, () => desk.conversation());
  const [{ spans, toolCalls }, wireBytes] = [desk.counts, bytesOf(requests)];
  await using service = await BenchService.start();
  const { seconds } = await ingest(service, requests, toolCalls);
  await service.stop();
  const sizes = `${shown(spans)} spans of ${shown(wireBytes / spans / 1000)} KB`;
  return [
    figure(`Support conversations (${sizes}): spans a second`, spans / seconds),
    figure("Support conversations: MB a second", wireBytes / MB / seconds),
    figure("Support conversations: disk over wire bytes", service.diskBytes() / wireBytes),
  ];
}
