import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tally } from "../../../actors/pi/journal/tally.ts";
import { usageOf } from "../../../machines/host/usage.ts";
import { SessionBuilder } from "../../support/sessions.ts";

const spent = { input: 1e6, output: 2e6, cacheRead: 3e6, cacheWrite: 4e6, cost: 7 };
const spending = (...models: string[]) => ({
  mark: 0,
  turns: 1,
  byModel: new Map(models.map((model) => [model, spent])),
});

test.each([
  [{}, 7],
  [{ "a/b": { input: 0, output: 0 } }, 0],
  [{ "a/b": { input: 1, output: 10 } }, 28],
  [{ "a/b": { input: 1, output: 10, cacheRead: 0, cacheWrite: 2 } }, 29],
])("with the prices %j a thread costs $%d", (prices, cost) => {
  expect(usageOf(spending("a/b"), prices, () => false)).toMatchObject({ cost, covered: 0, tokens: 1e7 });
});

test("usage that a subscription covered is counted separately, also with the user's own prices", () => {
  const usage = usageOf(
    spending("a/b", "plan/c"),
    { "plan/c": { input: 1, output: 1 } },
    (model) => model === "plan/c",
  );
  expect(usage).toMatchObject({ cost: 7, covered: 10 });
});

test("a compaction is charged to the model in use, whether counted at once or in steps", async () => {
  const folder = mkdtempSync(join(tmpdir(), "tau-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const session = new SessionBuilder(folder).user("a").reply("1").reply("2", { model: "second" }).reply("3");
  const { path } = session.write(join(folder, "session.jsonl"));
  const before = await tally(path);
  expect(before.contextTokens).toBe(110);

  session.add({ type: "compaction", summary: "s", usage: { input: 5000 } }).write(path);
  const after = await tally(path, before);
  expect(after.byModel.get("scripted/first")?.input).toBe(5200);
  expect(after.contextTokens).toBeUndefined();
  expect(after).toEqual(await tally(path));
});
