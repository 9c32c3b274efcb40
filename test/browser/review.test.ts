import { expect, test } from "vitest";
import { configure, record, scriptedEndpoint, turn } from "../features/feedback/turns.ts";
import { addPerson } from "../features/review/support.ts";
import { accessibilityFindings, button, link, phoneFindings, serviceWithOperator, shows } from "./support.ts";

const { service, op, signedInAt } = await serviceWithOperator();

test("a reviewer labels a filter's turns by keyboard, and a viewer is offered none of it", async () => {
  const asked = ["first", "second", "third"];
  const turns = asked.map((input, at) =>
    turn("shop", { input, start: -1000 * at, conversation: "c", tool: { ok: true } }),
  );
  await record(service, ...turns, turn("other"));
  using model = await scriptedEndpoint(() => "unused");
  await configure(service, "shop", { judge: model.endpoint });
  const page = await signedInAt("/trajectories?agent=shop");
  const inHand = (text: string) => page.getByRole("article", { name: "The turn to label" }).getByText(text).waitFor();
  async function press(key: string, name: string) {
    await page.getByRole("button", { name, exact: true, disabled: false }).waitFor();
    await page.keyboard.press(key);
  }
  await button(page, "Review these turns").click();
  await inHand("first");
  expect([...(await accessibilityFindings(page)), ...(await phoneFindings(page))]).toEqual([]);

  await press("m", "Comment");
  await page.keyboard.type("good, but curt\n");
  await press("t", "Make a task");
  await press("g", "Good");
  await shows(page, "The last turn is labelled good. It is a task.");
  await press("s", "Skip");
  await inHand("third");
  await press("u", "Back");
  await inHand("second");
  await press("c", "Correct");
  await page.keyboard.type("It ships by bus.\n");
  await shows(page, "2 of 3 turns labelled: 1 good, 1 bad.");
  await page.getByLabel("Shortcuts").uncheck();
  await press("g", "Good");
  await button(page, "Skip").click();
  await shows(page, "You skipped 1 turn.");
  expect((await op.get("/v1/feedback")).items).toMatchObject([
    { trajectory_id: turns[1].id, score: 0, correction: "It ships by bus." },
    { trajectory_id: turns[0].id, score: 1, comment: "good, but curt", given_by: "ada" },
  ]);
  const desk = page.url();
  await link(page, "See how the judge agrees").click();
  await button(page, "Have the judge score them").waitFor();

  const [name, value] = (await addPerson(service, "vi", "viewer")).headers.cookie.split("=");
  await page.context().addCookies([{ name, value, url: service.url }]);
  await page.reload();
  await shows(page, "Reviewers labelled 2 turns");
  expect(
    await page
      .getByRole("main")
      .getByText(/Label turns|Remove|Have the judge/)
      .count(),
  ).toBe(0);
  await page.goto(desk);
  await shows(page, "takes the role reviewer");
});
