import { join } from "node:path";
import { expect } from "vitest";
import { Database } from "../../../actors/host/store/database.ts";
import { codex, pi } from "../../support/agents.ts";
import { audit, STILL } from "../../support/audit.ts";
import { journey } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { detach, reasonFor, rowOf } from "./threads.ts";

/** The models in `limited` refuse every request, until that many hours from now. */
function limit(box: Sandbox, limited: Record<string, number>, work = () => {}): void {
  box.model.on(/./, ({ model, hasTools }, reply) => {
    const hours = limited[model];
    if (hours !== undefined) return pi.limit(reply, Math.floor(Date.now() / 1000) + hours * 3600);
    if (hasTools) work();
    reply.say(`Done by ${model}.`);
  });
}
const models = (box: Sandbox) => box.model.requests.filter(({ hasTools }) => hasTools).map(({ model }) => model);

journey(
  "a goal and a chain go on with the next model, or at the earliest reset after a crash",
  async ({ box, visit }) => {
    const tau = await visit(undefined, STILL);
    await tau.palette("Usage limits");
    await tau.button("Add a model…").click();
    await tau.choose("Second");
    await tau.says("1. Second (Pi)");
    await audit(tau, "usage limits");
    await tau.page.close();

    const limited: Record<string, number> = { first: 1 };
    limit(box, limited, () => box.write(join(box.project, "done"), ""));
    expect((await box.attempt("run", "Attended")).code).toBe(1);
    await box.tau("run", "--until", "test -e done", "With a goal");
    expect(models(box)).toEqual(["first", "first", "second"]);

    limited.second = 5;
    box.model.requests.length = 0;
    const waiting = await detach(box, "--until", "test -e done", "Overnight");
    const chained = await detach(box, "--after", waiting, "--access", "full", "Afterwards");
    await expect
      .poll(async () => [models(box), await box.status(waiting)])
      .toEqual([["first", "second", "first"], "limited"]);
    const stopped = await detach(box, "Never mind");
    await expect.poll(async () => [models(box).length, await box.status(stopped)]).toEqual([6, "limited"]);
    expect([await reasonFor(box, waiting), await reasonFor(box, chained)]).toEqual([undefined, undefined]);
    await box.tau("stop", stopped);
    expect((await box.attempt("wait", stopped)).code).toBe(1);

    await box.killAll();
    // The night passes.
    delete limited.first;
    const store = new Database(join(box.state, "store.sqlite"));
    store.run("UPDATE threads SET outcome = json_set(outcome, '$.resetsAt', ?) WHERE outcome IS NOT NULL", Date.now());
    store.close();
    await box.tau("wait", chained);
    expect(await rowOf(box, waiting)).toMatchObject({ status: "idle", check: "passed" });
    expect(box.model.prompts.slice(6)).toEqual([expect.stringMatching(/^Continue the interrupted work/), "Afterwards"]);
  },
);

journey("another agent finishes the work in the same folder, and the goal is checked after it", async ({ box }) => {
  Object.assign(box.env, { HTTPS_PROXY: box.model.url, NO_PROXY: "127.0.0.1" });
  codex.setUp(box);
  box.config({
    kitSettings: {
      "tau.limits/fallbacks": [{ runtime: "claude-code" }, { model: "gone/model" }, { runtime: "codex" }],
    },
  });
  limit(box, { first: 1 }, () => box.write(join(box.project, "done"), ""));
  const thread = await detach(box, "--until", "test -e done", "Paint the fence");
  await box.tau("wait", thread);
  expect(await box.json("threads")).toMatchObject([
    { title: "Continue: Paint the fence", runtime: "codex", cwd: box.project, status: "idle" },
    { id: thread, status: "idle", check: "passed", fallback: "passed" },
  ]);
  expect(box.model.prompts.at(-1)).toContain("User: Paint the fence");
});
