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

journey(
  "another agent finishes the work in the same folder, and the goal is checked after it",
  async ({ box, visit }) => {
    Object.assign(box.env, { HTTPS_PROXY: box.model.url, NO_PROXY: "127.0.0.1" });
    codex.setUp(box);
    box.config({
      kitSettings: {
        "tau.limits/fallbacks": [{ runtime: "claude-code" }, { model: "gone/model" }, { runtime: "codex" }],
      },
    });
    let coats = 0;
    limit(box, { first: 1 }, () => box.write(join(box.project, `coat${++coats}`), ""));
    const thread = await detach(box, "--until", "test -e coat2", "Paint the fence");
    await box.tau("wait", thread);
    // Both rounds go to one thread, which is told only what is new.
    expect(await box.json("threads")).toMatchObject([
      { title: "Continue: Paint the fence", runtime: "codex", cwd: box.project, status: "idle" },
      { id: thread, status: "idle", check: "passed", fallback: "passed" },
    ]);
    const summaries = box.model.prompts.filter((prompt) => prompt.startsWith("Continue: "));
    expect(summaries.map((text) => [text.includes("User: Paint the fence"), text.includes("coat2")])).toEqual([
      [true, false],
      [false, true],
    ]);

    const tau = await visit(thread, STILL);
    await tau.says("another agent took its work over");
    await audit(tau, "handed over");
    await tau.button("Open that thread").click();
    await tau.button(/Sandbox/).waitFor();
  },
);

journey("a successor's cost counts for the goal, and its later reset is not waited for", async ({ box }) => {
  Object.assign(box.env, { HTTPS_PROXY: box.model.url, NO_PROXY: "127.0.0.1" });
  codex.setUp(box);
  box.config({ kitSettings: { "tau.goals/dollars": 0.0001 } });
  expect(await box.attempt("limits", "--fallback", "scripted/gone")).toMatchObject({ code: 2 });
  await box.tau("limits", "--fallback", "scripted/first");
  expect(await box.tau("limits")).toBe("1. Go on with pi and scripted/first\n2. Resume at the reset");
  const inHours = (hours: number) => Math.floor(Date.now() / 1000) + hours * 3600;
  let isPiLimited = false;
  box.model.on(/./, ({ model }, reply) => {
    if (model !== "first") return codex.limit(reply, inHours(1));
    return isPiLimited ? pi.limit(reply, inHours(100)) : reply.say("Done.");
  });
  const thread = await detach(box, "--runtime", "codex", "--until", "false", "Paint the fence");
  expect((await box.attempt("wait", thread)).stderr).toContain("The cost limit");

  isPiLimited = true;
  await detach(box, "--thread", thread, "Paint the gate");
  await expect.poll(async () => (await rowOf(box, thread)).statuses.fallback.label).toBe("Waiting for the reset");
  expect((await box.json<any[]>("threads")).map(({ fallback }) => fallback)).toEqual(["passed", "running"]);
  expect(await box.json("inbox")).toEqual([]);
});

journey("a prompt during a handover stops the other agent first", async ({ box }) => {
  Object.assign(box.env, { HTTPS_PROXY: box.model.url, NO_PROXY: "127.0.0.1" });
  codex.setUp(box);
  await box.tau("limits", "--fallback", "scripted/first");
  let handovers = 0;
  const statuses = async () => (await box.json<any[]>("threads")).map(({ status }) => status);
  box.model.on(/./, async ({ model }, reply) => {
    if (model !== "first") return codex.limit(reply, Math.floor(Date.now() / 1000) + 3600);
    reply.say("Painting.");
    if (++handovers === 1) await new Promise(() => {});
  });
  const thread = await detach(box, "--runtime", "codex", "Paint the fence");
  await expect.poll(() => handovers).toBe(1);
  // The first handover never ends by itself, so the second one can only follow its stop.
  await detach(box, "--thread", thread, "Make it green");
  await box.tau("wait", thread);
  expect([handovers, await statuses()]).toEqual([2, ["idle", "idle"]]);
  expect(box.model.prompts.at(-1)).toContain("Make it green");
});
