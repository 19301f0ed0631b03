import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { bash, journey } from "../../support/journey.ts";
import { hostPart, installKit } from "../../support/kits.ts";

const reasons = async (box) => (await box.json("inbox")).map(({ threadId, reason }) => [threadId, reason]);

journey(
  "a script follows the inbox, answers approvals, and waits for threads by the start of their ids",
  async ({ box }) => {
    box.model.on("break", (_, reply) => reply.fail(400, "No such model."));
    const done = await box.send("hello");
    const failed = await box.send("break");
    expect(await box.attempt("wait", done, failed.slice(0, 8))).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(new RegExp(`^${failed}: The turn failed.*No such model`)),
    });
    const follower = box.start(["inbox", "--follow", "--json"]);
    const events = () =>
      follower.output.stdout
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    const ask = async (file) => {
      const id = await box.tau("run", "--detach", "--access", "ask", bash(`touch ${file}`));
      await expect.poll(() => events().find((event) => event.threadId === id && event.question)).toBeDefined();
      return id;
    };
    const [first, second] = [await ask("one"), await ask("two")];

    expect(await reasons(box)).toEqual([
      [first, "question"],
      [second, "question"],
      [failed, "failed"],
      [done, "done"],
    ]);
    expect(await box.tau("inbox")).toContain("touch one");
    const resting = await box.json("threads", "--status", "failed,idle");
    expect(new Set(resting.map(({ id }) => id))).toEqual(new Set([failed, done]));
    for (const wrong of [
      ["answer", first, "maybe"],
      ["inbox", "dismiss", first],
      ["threads", "--status", "busy"],
      ["wait", "zz"],
      ["wait", ""],
    ])
      expect((await box.attempt(...wrong)).code, wrong.join(" ")).toBe(2);
    expect((await box.attempt("answer", first, "allow", "--question", "an-earlier-one")).code).toBe(1);

    await box.tau("answer", first.slice(0, 8), "allow");
    await box.tau("answer", second.slice(0, 8), "deny", "use", "make");
    await box.tau("wait", first, second);
    expect(["one", "two"].map((file) => existsSync(join(box.project, file)))).toEqual([true, false]);
    expect(await box.tau("show", second.slice(0, 8))).toContain("use make");
    expect((await box.attempt("answer", first, "allow")).stderr).toContain("not waiting for an answer");
    await expect
      .poll(() =>
        events()
          .filter(({ threadId }) => threadId === first)
          .at(-1),
      )
      .toMatchObject({ reason: "done" });

    await box.tau("inbox", "dismiss", ...[failed, first, second].map((id) => id.slice(0, 8)));
    await expect
      .poll(() => events().find(({ threadId, type }) => threadId === failed && type === "removed"))
      .toBeDefined();
    await box.killAll();
    expect(await reasons(box)).toEqual([[done, "done"]]);
    await box.attempt("run", "--thread", failed.slice(0, 8), "break");
    expect(await reasons(box)).toEqual([
      [failed, "failed"],
      [done, "done"],
    ]);
  },
);

journey(
  "a kit takes options with a prompt, and its status decides how `tau run` and `tau wait` end",
  async ({ box }) => {
    const host = hostPart(`api.turnHooks.of({
    begin: async ({ thread, options }) => void (options && await host.peer.ask(api.services, "set-status", { thread, name: "lint", status: options })),
    end: async () => {},
  })`);
    const cli = `export default (cli) => {
    cli.command("run").option("--lint <json>");
    cli.extendRun((run, { lint }) => lint ? { ...run, content: { ...run.content, kitOptions: { "test.lint": JSON.parse(lint) } } } : run);
  };`;
    await installKit(
      box,
      "lint",
      { "host.ts": host, "cli.ts": cli },
      { permissions: ["threads:write"], commands: ["run"] },
    );
    const lint = (status) => ["--lint", JSON.stringify(status)];

    const failure = {
      state: "failed",
      label: "Lint failed",
      detail: "Two faults are left.",
      reason: "check",
      untilNextTurn: true,
    };
    expect(await box.attempt("run", ...lint(failure), "tidy")).toMatchObject({
      code: 1,
      stderr: "Lint failed\nTwo faults are left.\n",
    });
    await box.killAll();
    const [{ id, lint: state }] = await box.json("threads");
    expect(state).toBe("failed");
    expect(await box.json("inbox")).toMatchObject([
      { reason: "check", detail: "Two faults are left.", status: "lint" },
    ]);
    await box.tau("run", "--thread", id, "go on");
    await box.tau("wait", id);

    await box.tau("run", "--thread", id, "--detach", ...lint({ state: "running", label: "Linting" }), "again");
    const waiting = box.start(["wait", id]);
    await expect.poll(async () => (await box.json("threads"))[0]).toMatchObject({ status: "idle", lint: "running" });
    expect(await box.json("inbox")).toEqual([]);
    await box.tau("kit", "off", "test.lint");
    expect(await waiting.ended).toMatchObject({ code: 1, stderr: expect.stringContaining("test.lint is off") });
  },
);
