import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { bash, journey } from "../support/journey.ts";
import { clipboard, exactly, RICH_CODE, richTurn } from "../support/reading.ts";

journey("a finished turn shows only its text, and its details expand level by level", async ({ box, visit }) => {
  // With no kit to show files, a link copies its path.
  box.config({ extensions: { disabled: ["tau.files"] } });
  const tau = await visit(box.session(richTurn).id);
  const seen = async () => {
    const text = await tau.log.innerText();
    const parts = [
      "Worked for",
      "1 failed",
      "I will look",
      "loop looks",
      "make lint",
      "a + 2",
      "no findings",
      '"command"',
    ];
    return parts.filter((part) => text.includes(part)).join(", ");
  };
  await expect.poll(seen).toBe("Worked for, 1 failed");
  await tau.page.keyboard.press("Alt+Shift+T");
  await expect.poll(seen).toBe("1 failed, I will look, loop looks, make lint, a + 2");
  await tau.page.keyboard.press("Alt+Shift+T");
  await expect.poll(seen).toBe('1 failed, I will look, loop looks, make lint, a + 2, no findings, "command"');
  await tau.page.keyboard.press("Alt+Shift+T");

  await tau.button("Worked for a moment").click();
  await tau.button("Thought").click();
  await tau.button("Read 1 file, edited 1 file and ran 1 command").click();
  await tau.button(/^Details of edit src/).click();
  await expect.poll(seen).toBe("Worked for, 1 failed, I will look, loop looks, make lint, a + 2");
  expect(await tau.log.locator(".diff :is(del, ins)").allTextContents()).toEqual(["a + 2\n", "a + 1\n"]);

  const source = join(box.project, "src/sum.ts");
  for (const [link, path] of [
    [tau.button("@src/sum.ts"), source],
    [tau.button("the source"), `${source}:2`],
    [tau.button("src/sum.ts").first(), source],
    [tau.button("src/sum.ts").last(), `${source}:2`],
  ] as const) {
    await link.click();
    await expect.poll(() => clipboard(tau)).toBe(path);
  }

  const widths = () =>
    tau.log.locator(".thumbnail img").evaluateAll((all: HTMLImageElement[]) => all.map((image) => image.naturalWidth));
  await expect.poll(widths).toEqual([40, 40]);
});

journey(
  "Markdown is rendered, and nothing in it runs or is fetched without the user's consent",
  async ({ box, visit }) => {
    const tau = await visit(box.session((session) => richTurn(session, `${box.model.url}/chart.png?secret`)).id);
    await tau.log.getByRole("heading", { name: "The cause" }).waitFor();
    expect(await tau.log.getByRole("cell").allTextContents()).toEqual(["sum.ts", "12"]);
    expect(await tau.log.locator(".prose :is(strong, del, em, blockquote)").allTextContents()).toEqual([
      "sum",
      "right",
      "one",
      "Measure twice.",
    ]);
    await tau.log.getByRole("img", { name: "To do" }).waitFor();
    await tau.shows("the source & https://example.com/docs.");
    await tau.log.locator(".syntax-keyword", { hasText: "export" }).scrollIntoViewIfNeeded();
    await tau.button("Copy code").click();
    await expect.poll(() => clipboard(tau)).toBe(RICH_CODE);

    await tau.shows('<img src="x" onerror="alert(1)"><script>alert(2)</script>');
    expect(await exactly(tau, "Script Data Local Bare").locator("*").count()).toBe(0);
    expect(await tau.log.locator("a").evaluateAll((all: HTMLAnchorElement[]) => all.map(({ href }) => href))).toEqual([
      "https://example.com/docs",
    ]);
    expect(box.model.fetched).toEqual([]);
    await tau.button(/^Load “A chart” from 127/).click();
    await tau.shows("Could not load “A chart”");
    expect(box.model.fetched).toEqual(["/chart.png?secret"]);
  },
);

journey("hostile Markdown keeps the DOM small and the page responsive to keys", async ({ box, visit }) => {
  const replies = [
    `${">".repeat(20_000)} deep`,
    `${"- ".repeat(5000)}deep`,
    `${"|a".repeat(3000)}\n${"|-".repeat(3000)}\n${"b\n".repeat(3000)}`,
    `${"- a\n".repeat(15_000)}\n${"[a](".repeat(4000)}\n\n${"&lt;".repeat(4000)}`,
    "Still here.",
  ];
  const tau = await visit(
    box.session((session) => replies.reduce((built, reply) => built.reply(reply), session.user("Go"))).id,
  );
  await tau.shows("Still here.");
  await tau.log.press("Home");
  await exactly(tau, "Go").waitFor();
  await tau.composer.pressSequentially("typed");
  expect(await tau.composer.inputValue()).toBe("typed");
  expect(await tau.log.locator("*").count()).toBeLessThan(500);
  expect(await tau.log.getByText("could not be shown").count()).toBe(0);
});

journey("a running turn shows its thinking, its output and its time, and can be stopped", async ({ box, visit }) => {
  const [thought, spoke] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const colours = String.raw`printf '\033]0;title\007\033[32mgreen\033(B\033[m\n10%%\r99%%\n'; sleep 600`;
  box.model.on("Build", async (_, reply) => {
    reply.think("Which target?");
    await thought.promise;
    reply.say("Building.");
    await spoke.promise;
    reply.call("bash", { command: colours });
  });
  const tau = await visit();
  await tau.say("Build");
  await tau.button("Thinking…").waitFor();
  thought.resolve();
  await tau.button("Thought").waitFor();
  spoke.resolve();
  await tau.log.locator(".glimpse .ansi-green", { hasText: "green" }).waitFor();
  await tau.button(/^Running printf/).click();
  await expect.poll(() => tau.log.locator(".output:not(.input)").textContent()).toBe("green\n99%");
  await tau.log.locator(".tool .elapsed", { hasText: /[1-9]/ }).waitFor();
  await tau.button("Stop this tool call").click();
  await tau.settled();
  await tau.button(/^Run printf.*Stopped/).waitFor();
  await expect.poll(() => box.processes("sleep 600")).toEqual([]);

  await tau.say(bash("seq 30000; exit 3"));
  await tau.shows("The tool gave");
  await tau.settled();
  await tau.button(/^Run seq.*Failed/).click();
  const tail = await tau.log.locator(".output").last().innerText();
  expect([tail.length <= 4000, tail.includes("29999\n30000")]).toEqual([true, true]);
  await tau.button("Show the full output").click();
  const part = tau.page.getByRole("dialog").locator("pre");
  await expect.poll(() => part.innerText()).toMatch(/^1\n2\n3\n/);
  await tau.button("Next").click();
  await expect.poll(() => part.innerText()).toContain("\n20000\n");
  const [download] = await Promise.all([tau.page.waitForEvent("download"), tau.button("Download").click()]);
  const everything = Array.from({ length: 30_000 }, (_, line) => `${line + 1}\n`).join("");
  expect(readFileSync(await download.path(), "utf8") === everything).toBe(true);
  await tau.page.keyboard.press("Escape");

  box.write(join(box.project, "notes.txt"), "one\ntwo\n");
  await tau.say(`use edit ${JSON.stringify({ path: "notes.txt", edits: [{ oldText: "two", newText: "three" }] })}`);
  await tau.shows("The tool gave: Successfully");
  await tau.settled();
  await tau
    .button(/^Worked for/)
    .last()
    .click();
  await tau.button(/^Details of edit notes/).click();
  await expect.poll(() => tau.log.locator(".diff :is(del, ins)").allTextContents()).toEqual(["two\n", "three\n"]);
});
