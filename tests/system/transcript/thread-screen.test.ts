import { join } from "node:path";
import type { Locator } from "playwright-core";
import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { bash, journey } from "../../support/journey.ts";

const boxOf = async (element: Locator) => (await element.boundingBox())!;

journey(
  "a failure is folded, a link stays with its bracket, panels fit their content, and toasts cover no button",
  async ({ box, visit }) => {
    box.write(join(box.project, "src/total.js"), "");
    for (let thread = 0; thread < 30; thread++) box.session((session) => session.user(`Errand ${thread}`));
    const links = Array.from({ length: 30 }, (_, at) => `${"word ".repeat(at % 7)}(\`src/total.js\`)`).join(" ");
    box.model.on("Links", (_, reply) => reply.say(links));
    const tau = await visit(undefined, STILL);
    const { page, log } = tau;

    await tau.say(bash("seq 101 160; exit 3"));
    await tau.shows("The tool gave");
    await tau.settled();
    const tool = log.locator(".tool");
    expect((await tool.locator("pre").innerText()).split("\n")).toEqual([
      "158",
      "159",
      "160",
      expect.stringContaining("3"),
    ]);
    await audit(tau, "a failed call");
    await tool.getByRole("button", { expanded: false }).click();
    await tool.getByText(/^101/).waitFor();

    await tau.say("Links");
    await expect.poll(() => log.locator(".prose .file-link").count()).toBe(30);
    const partedFromBracket = await log.locator(".prose .file-link").evaluateAll((all) =>
      all.filter((link) => {
        const bracket = new Range();
        bracket.selectNodeContents(link.previousSibling!);
        bracket.setStart(bracket.endContainer, bracket.endOffset - 1);
        return bracket.getBoundingClientRect().bottom <= link.getClientRects()[0]!.top + 4;
      }),
    );
    expect(partedFromBracket).toEqual([]);

    const chatWidth = () => expect.poll(async () => (await boxOf(page.locator(".conversation"))).width);
    await page.setViewportSize({ width: 1920, height: 1080 });
    await tau.tool("Files");
    await chatWidth().toBe(1920 - 256 - 460);
    await log.locator(".prose .file-link").last().press("Enter");
    await chatWidth().toBe(699);
    await tau.tool("Terminal");
    expect((await boxOf(page.getByRole("region", { name: "Bottom panel" }))).width).toBe(1920 - 256);
    await page.locator(".terminal-bar").waitFor();

    await page.setViewportSize({ width: 1280, height: 800 });
    await tau.composer.fill("For later");
    await tau.palette("Stash the draft");
    await tau.button("Undo").waitFor();
    await expect
      .poll(async () => {
        const [toasts, list, sidebar, foot] = await Promise.all(
          [".toasts", ".sidebar-body", ".sidebar", ".sidebar-foot"].map((part) => boxOf(page.locator(part))),
        );
        return [
          toasts.y >= list.y + list.height,
          toasts.y + toasts.height <= foot.y,
          toasts.x + toasts.width <= sidebar.width,
        ];
      })
      .toEqual([true, true, true]);
    await audit(tau, "the side panel, the terminal and a toast");
  },
);
