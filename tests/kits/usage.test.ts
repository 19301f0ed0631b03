import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import { journey } from "../support/journey.ts";
import { standInFor } from "../support/providers.ts";

const DAY_MS = 86_400_000;
const spent = (dollars: number, fields = {}) => ({
  usage: { input: 1000, output: 0, cost: { total: dollars } },
  ...fields,
});

journey(
  "Usage: totals by day, project and model list subscriptions separately, use custom prices and count forks once",
  async ({ box, visit }) => {
    standInFor(box, "club", { subscription: true });
    box.config({ modelPrices: { "scripted/second": { input: 4000, output: 0 } } });
    const recent = box.session(
      (session) =>
        session
          .user("Recent")
          .reply("Paid", spent(1))
          .reply("Priced", spent(99, { model: "second" }))
          .reply("Covered", spent(2, { provider: "club", model: "stand-in" })),
      { ageMs: 2 * DAY_MS },
    );
    box.session((session) => session.user("Older").reply("Paid", spent(8)), {
      ageMs: 20 * DAY_MS,
      cwd: join(box.home, "attic"),
    });
    await box.tau("threads");
    const tau = await visit(recent.id, { ...STILL, timezoneId: "Asia/Kathmandu" });
    const table = async (name: string) =>
      (await tau.page.getByRole("table", { name }).locator("tbody tr").allInnerTexts()).map((row) =>
        row.replaceAll(/\s+/g, " ").trim(),
      );
    await tau.threadMenu("Duplicate");
    await tau.page.getByRole("heading", { name: "Recent (copy)" }).waitFor();

    await tau.say("/usage");
    await expect.poll(() => table("By project")).toEqual(["attic $8.00 $0.00 1K", "project $5.00 $2.00 3K"]);
    expect(await table("By model")).toEqual([
      "scripted/first $9.00 $0.00 2K",
      "scripted/second $4.00 $0.00 1K",
      "club/stand-in $0.00 $2.00 1K",
    ]);
    await tau.button("7 days").press("Enter");
    await tau.button("Show as a table").press("Enter");
    const day = new Date(Date.now() - 2 * DAY_MS).toLocaleDateString("en-US", {
      timeZone: "Asia/Kathmandu",
      month: "short",
      day: "numeric",
    });
    expect(await table("By day")).toEqual([`${day} $5.00 $2.00 3K`]);
    await audit(tau, "usage");

    await tau.press("Escape");
    const compaction = { type: "compaction", id: "late", timestamp: new Date().toISOString(), ...spent(3) };
    appendFileSync(recent.path, `${JSON.stringify(compaction)}\n`);
    await tau.say("/usage");
    await expect.poll(() => table("By project")).toContain("project $5.00 $5.00 4K");
  },
);
