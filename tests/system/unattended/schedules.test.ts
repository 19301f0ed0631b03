import { chmodSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Database } from "../../../actors/host/store/database.ts";
import { pi } from "../../support/agents.ts";
import { audit, STILL } from "../../support/audit.ts";
import { withGitea } from "../../support/gitea.ts";
import { bash, journey } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { PHONE } from "../phone/finger.ts";
import { commitFirst, detach, reasonFor, rowOf } from "./threads.ts";

const runsOf = (box: Sandbox, name: string) => box.json<any[]>("schedule", "runs", name);
const ended = (box: Sandbox, name: string) => expect.poll(async () => (await runsOf(box, name))[0]);

/** The offer of a service only asks whether there is a manager. */
function withServiceManager(box: Sandbox): void {
  box.write(join(box.root, "manager/systemctl"), "#!/bin/sh\n");
  chmodSync(join(box.root, "manager/systemctl"), 0o755);
  box.env.PATH = `${join(box.root, "manager")}:${box.env.PATH}`;
}

journey(
  "runs that were missed start once, each in its own place, and one that cannot start is in the inbox",
  async ({ box }) => {
    commitFirst(box);
    const [plain, gone] = [join(box.home, "plain"), join(box.home, "gone")];
    for (const folder of [plain, gone]) mkdirSync(folder);
    const add = (name: string, ...args: string[]) =>
      box.attempt("schedule", "add", name, "--cron", "0 0 1 1 *", "--time-zone", "Asia/Tokyo", ...args);
    expect((await add("writes", "--until", "test -e made", bash("touch made ../../outside"))).stderr).toMatch(
      /Added "writes": next at .*\nSchedules run only while Tau is running/,
    );
    await add("looks", "--access", "full", "Look around");
    await add("plain", "--access", "full", "--cwd", plain, bash("touch here"));
    await add("broken", "--cwd", gone, "Nowhere");
    expect(await add("looks", "Again")).toMatchObject({ code: 2, stderr: expect.stringContaining("already") });
    expect((await box.attempt("schedule", "add", "x", "--at", "2031-02-30T09:00", "Hi")).stderr).toMatch(
      /not an ISO 8601/,
    );

    await box.killAll();
    rmSync(gone, { recursive: true });
    // Two new years pass without a host.
    const store = new Database(join(box.state, "store.sqlite"));
    store.run(
      "UPDATE kit_values SET value = json_set(value, '$.handledUntil', ?) WHERE key LIKE 'schedule/%'",
      Date.now() - 730 * 86_400_000,
    );
    store.close();
    await box.host();
    await expect.poll(() => box.model.prompts.length).toBe(3);

    await ended(box, "writes").toMatchObject({ state: "succeeded", late: true, missed: 1, worktreeRemoved: false });
    const [{ threadId }] = await runsOf(box, "writes");
    const { cwd, check } = await rowOf(box, threadId);
    expect(check).toBe("passed");
    expect([join(cwd, "made"), join(cwd, "../../outside"), join(box.project, "made")].map(existsSync)).toEqual([
      true,
      false,
      false,
    ]);
    expect(await box.tau("show", threadId)).toMatch(
      /started late, once for 2 missed times\. It was due at \d{4}-01-01 00:00 \(Asia\/Tokyo\)/,
    );
    await ended(box, "looks").toMatchObject({ state: "succeeded", worktreeRemoved: true });
    expect(box.git("branch", "--format=%(refname:short)")).toMatch(/^main\ntau\/writes[\d-]+\n$/);
    await ended(box, "plain").toMatchObject({ state: "succeeded" });
    expect(existsSync(join(plain, "here"))).toBe(true);
    await ended(box, "broken").toMatchObject({ state: "not-started", reason: expect.stringContaining(gone) });
    expect(await box.json("inbox")).toContainEqual(
      expect.objectContaining({ title: "The schedule “broken” could not start", reason: "failed" }),
    );

    await box.killAll();
    expect((await box.json<any[]>("schedule", "list")).map(({ runs }) => runs)).toEqual([1, 1, 1, 1]);
    expect(box.model.prompts).toHaveLength(3);
  },
);

journey("the page adds, runs, edits, pauses and removes a schedule, on a phone too", async ({ box, visit }) => {
  commitFirst(box);
  withServiceManager(box);
  const tau = await visit(undefined, STILL);
  await tau.button("Schedules").click();
  await tau.says("No schedules yet");
  await tau.button("New schedule…").click();
  await tau.page.getByLabel("Name").fill("Nightly audit");
  await tau.page.getByLabel("Prompt").fill("Audit the dependencies");
  await tau.page.getByLabel("Time zone").fill("Europe/Berln");
  await tau.says('There is no time zone "Europe/Berln"');
  await tau.page.getByLabel("Time zone").fill("Europe/Berlin");
  await tau.says(/^Next.*:00/);
  await tau.button(/^Model: /).click();
  await tau.choose("Second");
  await audit(tau, "new schedule");
  await tau.button("Add").dblclick();
  await tau.says("Every weekday at 09:00 (Europe/Berlin)");
  const act = async (page: typeof tau, entry: string) => {
    await page.button("Actions for Nightly audit").click();
    await page.choose(entry);
  };
  await act(tau, "Run now");
  await tau.says("Succeeded, started by hand, no changes");
  expect(box.model.requests.filter(({ hasTools }) => hasTools)).toMatchObject([{ model: "second" }]);
  box.model.on("Audit the dependencies", (_, reply) => reply.fail(400, "The request is odd."));
  await act(tau, "Run now");
  await tau.button("Earlier runs").click();
  await tau.says(/^Failed, started by hand: .*The request is odd/);
  await audit(tau, "schedules");
  await tau.button(/Succeeded/).click();
  await tau.shows("The schedule “Nightly audit” was run by hand");
  await tau.button("Schedules").click();
  await tau.button("Run as a service…").click();
  await tau.page.getByRole("heading", { name: "Connections" }).first().waitFor();

  const phone = await visit((await runsOf(box, "Nightly audit"))[0].threadId, PHONE);
  await phone.page.goBack();
  await phone.button("Schedules").click();
  await act(phone, "Edit…");
  await phone.button(/^Repeat: /).click();
  await phone.choose("Every Monday");
  await audit(phone, "edit schedule");
  await phone.button("Save").click();
  await phone.says("Every Monday at 09:00 (Europe/Berlin)");
  await act(phone, "Pause");
  await phone.says("Paused");
  await audit(phone, "schedules");
  await act(phone, "Remove…");
  await phone.button("Remove").click();
  await phone.says("No schedules yet");
});

journey("a sandboxed run opens a pull request, and its watch goes on at a usage limit", async ({ box }) => {
  box.write(join(box.project, "shared.txt"), "one\n");
  const gitea = await withGitea(box, {
    "tau.limits/fallbacks": [{ model: "scripted/second" }],
    "tau.requests/pollSeconds": 1,
  });
  withServiceManager(box);
  const add = (name: string, ...args: string[]) =>
    box.attempt("schedule", "add", name, "--cron", "@yearly", "--pr", ...args);
  expect((await add("looks", "Look around")).stderr).toContain("`tau service install` keeps one running");
  await add("writes", "--until", "test -e made", bash("echo made > made"));
  await box.tau("schedule", "run", "looks");
  const thread = await box.tau("schedule", "run", "writes");
  await ended(box, "looks").toMatchObject({ state: "succeeded", worktreeRemoved: true });
  await ended(box, "writes").toMatchObject({ state: "succeeded", worktreeRemoved: false });
  const [pull, ...others] = await gitea.pulls();
  expect([await gitea.file("made", pull.head.sha), others]).toEqual(["made\n", []]);

  box.model.on(/./, ({ model, results, hasTools }, reply) => {
    if (model === "first") return pi.limit(reply, Math.floor(Date.now() / 1000) + 3600);
    return hasTools && results.length === 0 ? reply.call("bash", { command: "echo fixed > made" }) : reply.say("Done.");
  });
  await gitea.status(pull.head.sha, "failure", "It is red");
  await expect.poll(() => gitea.file("made", pull.head.ref)).toBe("fixed\n");
  expect(await rowOf(box, thread)).toMatchObject({ request: expect.stringMatching(/running|watching/) });
});

journey("a schedule and a chain keep a stricter default access, and a failed run stays over", async ({ box }) => {
  box.config({ access: { default: "read-only" } });
  const first = await detach(box, "Look around");
  await box.tau("run", "--after", first, bash("touch chained"));
  await box.tau("schedule", "add", "job", "--cron", "@yearly", bash("touch scheduled"));
  await box.tau("wait", await box.tau("schedule", "run", "job"));
  expect(box.model.prompts).toHaveLength(3);
  expect(["chained", "scheduled"].filter((name) => existsSync(join(box.project, name)))).toEqual([]);

  box.model.on("Break", (_, reply) => reply.fail(400, "The request is odd."));
  await box.attempt("run", "--thread", first, "Break");
  await box.tau("schedule", "add", "after", "--cron", "@yearly", "--after", first, "Too late");
  const run = await box.tau("schedule", "run", "after");
  await ended(box, "after").toMatchObject({ state: "failed", reason: expect.stringContaining("did not succeed") });
  await box.tau("run", "--thread", first, "Mend it");
  expect(await box.transcript(run)).toEqual(["held: Too late"]);
  expect(await reasonFor(box, run)).toBe("failed");
});
