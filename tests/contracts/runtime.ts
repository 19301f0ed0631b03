// What every runtime does. tests/system runs it on each real program, with only the model scripted.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect } from "vitest";
import { inRoot } from "../../.config/paths.ts";
import { wasDenied } from "../../machines/protocol/denials.ts";
import { agentJourney, type ThreadDriver, PIXEL } from "../support/agent-journey.ts";
import type { Agent } from "../support/agents.ts";
import { hostPart, installKit } from "../support/kits.ts";
import { quotaHeaders } from "../support/quota-headers.ts";
import { filesHolding } from "../support/scratch.ts";
import { addedFolderContract } from "./runtime-added-folders.ts";
import { approvalContract } from "./runtime-approvals.ts";
import { forkContract } from "./runtime-forks.ts";
import { subAgentContract } from "./runtime-sub-agents.ts";

/** The table in docs/runtimes.md, as the cells of one runtime by their rows' names. */
function documented({ label }: Agent): Map<string, string> {
  const rows = readFileSync(inRoot("docs/runtimes.md"), "utf8")
    .split("\n")
    .map((line) => line.split("|").map((cell) => cell.trim()));
  const head = rows.findIndex(([, first]) => first === "Capability");
  const column = rows[head]!.indexOf(label);
  const body = rows.slice(
    head + 2,
    rows.findIndex((row, at) => at > head && row.length < 2),
  );
  return new Map(body.map((row) => [row[1]!, row[column]!]));
}

const texts = (box: ThreadDriver["box"]): string =>
  box.model.requests
    .findLast(({ hasTools }) => hasTools)!
    .messages.map(({ text }) => text)
    .join("\n");
const LONG = "sleep 654";

export function runtimeContract(agent: Agent): void {
  const test = agentJourney(agent);
  const table = documented(agent);
  const checked = new Set<string>();
  /** Declares the rows that a test checks, and gives the function that holds one to what was seen. */
  const rows = (...names: string[]) => {
    for (const name of names) checked.add(name);
    return (name: string, seen: boolean | string) =>
      expect(`${name}: ${seen === true ? "yes" : seen || "no"}`).toBe(`${name}: ${table.get(name)}`);
  };

  describe(`${agent.label}`, () => {
    const talk = rows("Thinking shown", "Images", "Tokens", "Cost", "Context used");
    test("streams replies, accepts images, counts tokens, and resumes with its history after a restart", async ({
      tau,
      box,
    }) => {
      const release = Promise.withResolvers<void>();
      box.model.on("Remember the word marzipan", async (_, reply) => {
        reply.think("Let me note that.");
        reply.say("Noted, ");
        await release.promise;
        reply.say("a sweet one.");
      });
      await tau.start("Remember the word marzipan");
      await expect
        .poll(() => tau.view.items.at(-1))
        .toMatchObject({ kind: "assistant", streaming: true, text: "Noted, " });
      release.resolve();
      expect(await tau.ended()).toEqual({ kind: "completed" });
      talk(
        "Thinking shown",
        tau.view.items.some(({ kind, text }) => kind === "thinking" && text.includes("Let me note that.")),
      );
      await expect.poll(() => tau.view.info.usage?.turns).toBe(1);

      await tau.send("What is this?", { attachments: [await tau.upload("dot.png", "image/png", PIXEL)] });
      await tau.ended();
      talk(
        "Images",
        box.model.requests.some(({ messages }) => messages.some(({ images }) => images.length > 0)),
      );
      const [image] = tau.view.items.findLast(({ kind }) => kind === "user")!.images!;
      expect(Buffer.from((await tau.ask("image", { image: image! })).bytes)).toEqual(PIXEL);
      await expect.poll(() => tau.view.info.usage).toMatchObject({ turns: 2, tokens: 2400 });
      const usage = tau.view.info.usage!;
      talk("Tokens", usage.tokens > 0);
      talk("Cost", usage.cost > 0);
      talk("Context used", usage.contextTokens! >= 1000);

      await box.tau("quit");
      await expect.poll(() => box.processes()).toEqual([]);
      expect((await box.transcript(tau.id)).slice(0, 2)).toEqual([
        "user: Remember the word marzipan",
        "assistant: Noted, a sweet one.",
      ]);
      expect(await box.json("search", "a sweet one")).toMatchObject([{ threadId: tau.id }]);
      if (agent.id !== "pi") expect(box.processes(agent.process)).toEqual([]);
      expect(await box.tau("run", "--thread", tau.id, "Which word?")).toBe("You said: Which word?");
      expect(texts(box).match(/marzipan|a sweet one/g)).toEqual(["marzipan", "a sweet one"]);
      expect((await box.transcript(tau.id)).filter((line) => line.includes("a sweet one"))).toHaveLength(1);
      await tau.reconnect();
      await expect.poll(() => tau.view.info.usage).toMatchObject({ turns: 3, tokens: usage.tokens * 1.5 });
    });

    const edits = rows("Access ask and read-only");
    test("edits a file once the edit is approved, but not if it is declined or the turn is stopped", async ({
      tau,
      box,
    }) => {
      const path = (name: string): string => join(box.project, name);
      await tau.start(agent.write(path("yes.txt"), "Approved\n"), { access: "ask" });
      await expect.poll(() => tau.view.questions.length > 0 || tau.view.info.outcome !== undefined).toBe(true);
      edits("Access ask and read-only", tau.view.questions.length > 0);
      if (tau.view.questions.length === 0) {
        expect(tau.view.info.outcome?.reason).toContain('access is "ask"');
        await tau.ask("set-access", { access: "default" });
        await tau.ask("resume", {});
      }
      const card = await tau.question();
      expect(card).toMatchObject({
        approval: true,
        title: expect.stringContaining("yes.txt"),
        detail: { kind: "diff", text: "+Approved" },
      });
      expect(existsSync(path("yes.txt"))).toBe(false);
      await tau.ask("answer", { question: card.id, answer: true });
      await expect.poll(() => tau.view.info.outcome).toEqual({ kind: "completed" });
      expect(readFileSync(path("yes.txt"), "utf8")).toBe("Approved\n");
      expect(tau.view.items.find(({ kind }) => kind === "tool")).toMatchObject({
        action: "write",
        status: "done",
        subject: path("yes.txt"),
      });

      await tau.send(agent.write(path("no.txt"), "Declined\n"));
      await tau.ask("answer", { question: (await tau.question()).id, answer: false });
      await tau.ended();
      expect(tau.view.items.findLast(({ kind }) => kind === "tool")).toMatchObject({ status: "failed" });

      await tau.send(agent.write(path("stopped.txt"), "Stopped\n"));
      await tau.question();
      await box.tau("stop", tau.id);
      expect(await tau.ended()).toEqual({ kind: "stopped" });
      expect(tau.view).toMatchObject({ questions: [], info: { status: "idle" } });
      expect(await box.tau("run", "--thread", tau.id, "Still there?")).toBe("You said: Still there?");
      expect(["no.txt", "stopped.txt"].map(path).filter(existsSync)).toEqual([]);
    });

    test("obeys each access level, even after a turn with more access", async ({ tau, box }) => {
      /** Declines whatever it is asked. */
      const wrote = async (name: string, access: "default" | "full" | "read-only"): Promise<boolean> => {
        await tau.send(agent.run(`echo ${name} > ${name}.txt; echo It ran`), { access });
        const fate = await tau.ended({ answer: false });
        if (fate.kind === "held") await tau.ask("withdraw", { prompt: tau.view.queue[0]!.id });
        return existsSync(join(box.project, `${name}.txt`));
      };
      const settings = agent.settings && readFileSync(join(box.home, agent.settings), "utf8");
      await tau.start("Hello");
      await tau.ended();
      const byDefault = await wrote("first", "default");
      expect(byDefault).toBe(agent.id === "pi" || agent.id === "opencode");
      expect(await wrote("second", "full")).toBe(true);
      expect(tau.view.items.findLast(({ kind }) => kind === "tool")).toMatchObject({
        action: "run",
        status: "done",
        subject: expect.stringContaining("echo second > second.txt"),
        text: expect.stringContaining("It ran"),
      });
      expect(await wrote("third", "default")).toBe(byDefault);
      expect(await wrote("fourth", "read-only")).toBe(false);
      expect(agent.settings && readFileSync(join(box.home, agent.settings), "utf8")).toBe(settings);
    });

    test("completes an edit that is approved from a terminal or from the page", async ({ box, visit }) => {
      const access = table.get("Access ask and read-only") === "yes" ? "ask" : "default";
      const [first, second] = [join(box.project, "first.txt"), join(box.project, "second.txt")];
      const env = { NODE: process.execPath, TAU: inRoot("dist/tau.js"), PROMPT: agent.write(first, "Typed\n") };
      const line = `"$NODE" "$TAU" run --runtime ${agent.id} --access ${access} "$PROMPT"`;
      const { child, output, ended } = box.spawn("script", ["-qefc", line, "/dev/null"], { env });
      await expect.poll(() => output.stdout).toMatch(/\+Typed.*\[y\/N\]/s);
      child.stdin!.write("y\n");
      expect((await ended).code).toBe(0);
      expect(readFileSync(first, "utf8")).toBe("Typed\n");

      const page = await visit();
      await page.button(/^Model:/).click();
      await page.page.getByRole("option", { name: new RegExp(`^${agent.label}, \\d+ models?`) }).click();
      await page.press("Escape");
      await page.say(`/access ${access}`);
      await page.say(agent.write(second, "Clicked\n"));
      await page.page.getByRole("region", { name: "Approval" }).getByText("Clicked").waitFor();
      await page.button("Allow once").click();
      await page.shows("The tool gave");
      expect(readFileSync(second, "utf8")).toBe("Clicked\n");
      expect(await box.json("threads")).toMatchObject([{ runtime: agent.id }, { runtime: agent.id }]);
    });

    test("leaves no process running after a stop during a tool call, or after its program is killed", async ({
      tau,
      box,
    }) => {
      await tau.start(agent.run(LONG), { access: "full" });
      await expect.poll(() => box.processes(LONG).filter(({ command }) => command === LONG)).toHaveLength(1);
      await box.tau("stop", tau.id);
      expect(await tau.ended()).toEqual({ kind: "stopped" });
      expect(tau.view.items.findLast(({ kind }) => kind === "tool")).toMatchObject({ stopped: true });
      await expect.poll(() => box.processes(LONG)).toEqual([]);
      expect(tau.view.items.filter((item) => item.kind === "tool" && item.status === "running")).toEqual([]);

      await tau.send(agent.run(`${LONG} # nougat`));
      await expect.poll(() => box.processes(LONG).filter(({ command }) => command === LONG)).toHaveLength(1);
      await box.send("Queued behind it", tau.id);
      for (const { pid } of box.processes(agent.process)) process.kill(pid, "SIGKILL");
      expect(await tau.ended()).toMatchObject({ kind: "interrupted" });
      await expect.poll(() => box.processes(LONG)).toEqual([]);
      expect(tau.view.queue).toMatchObject([{ text: "Queued behind it", state: "held" }]);
      await box.tau("resume", tau.id);
      await expect.poll(() => tau.view.items.at(-1)?.text).toBe("You said: Queued behind it");
      expect(texts(box)).toContain("nougat");
    });

    test("accepts a new prompt after it was stopped before its first answer", async ({ tau, box }) => {
      box.model.on("Think of brittle", () => new Promise(() => {}));
      await tau.start("Think of brittle");
      await expect.poll(() => box.model.prompts).toContain("Think of brittle");
      await box.tau("stop", tau.id);
      expect(await box.tau("run", "--thread", tau.id, "Go on")).toMatch(/Go on$/);
    });

    test("loses no prompt, and leaves no process, when the host is killed mid-turn", async ({ tau, box }) => {
      box.model.hold("Think of praline");
      await tau.start("Think of praline");
      await expect.poll(() => tau.view.items.at(-1)?.text).toBe("Under way. ");
      process.kill((await box.json<{ pid: number }>("status")).pid, "SIGKILL");
      await expect.poll(() => box.processes()).toEqual([]);
      expect(await box.status(tau.id)).toBe("interrupted");
      expect((await box.transcript(tau.id)).filter((line) => line.includes("praline"))).toEqual([
        "user: Think of praline",
      ]);
      // A program that had saved nothing yet has lost the conversation.
      const { stderr } = await box.attempt("run", "--thread", tau.id, "Go on");
      if (stderr.includes("--from-transcript")) await box.tau("resume", tau.id, "--from-transcript");
      await expect.poll(() => box.transcript(tau.id)).toContain("assistant: You said: Go on");
      expect(texts(box)).toContain("praline");
    });

    const steering = rows("Steering");
    test("steers a running turn, or queues the prompt", async ({ tau, box }) => {
      await tau.start(agent.run("while [ ! -e go ]; do sleep 0.1; done; echo Went"), { access: "full" });
      await expect.poll(() => tau.view.items.at(-1)).toMatchObject({ kind: "tool", status: "running" });
      await tau.send("Turn left", { steer: true });
      await expect
        .poll(() => tau.view.queue[0]?.state ?? "sent")
        .toBe(tau.view.info.capabilities.steer ? "sent" : "waiting");
      box.write(join(box.project, "go"), "");
      expect(await tau.ended()).toEqual({ kind: "completed" });
      const prompts = tau.view.items.filter((item) => item.kind === "user");
      expect(prompts.map(({ text }) => text).slice(1)).toEqual(["Turn left"]);
      steering("Steering", prompts[1]!.steered === true);
      expect(texts(box).match(/Turn left/g)).toHaveLength(1);
    });

    test.runIf(table.get("Steering") === "yes")(
      "runs a steering prompt once, however close to the turn's end it comes",
      async ({ tau, box }) => {
        await tau.start("Hello");
        await tau.ended();
        const delays = [0, 2, 5, 10, 20, 30, 45, 60, 80];
        for (const delay of delays) {
          const release = box.model.hold(`Hold ${delay}`);
          await tau.send(`Hold ${delay}`);
          await expect.poll(() => tau.view.items.at(-1)?.text).toBe("Under way. ");
          release();
          await sleep(delay);
          await tau.send(`Steer ${delay}.`, { steer: true });
          expect(await tau.ended()).toEqual({ kind: "completed" });
        }
        await box.tau("run", "--thread", tau.id, "Last");
        const heard = box.model.requests
          .at(-1)!
          .messages.flatMap(({ role, text }) => (role === "assistant" ? [] : (text.match(/Steer \d+\./g) ?? [])));
        expect(heard).toEqual(delays.map((delay) => `Steer ${delay}.`));
      },
    );

    const choices = rows("Models", "Thinking levels", "Modes", "Slash commands", "Compact on request");
    test("lists its models, thinking levels, modes and commands", async ({ tau, box }) => {
      const { models, defaultModel, modes } = await tau.catalog();
      await tau.start("Usual");
      await tau.ended();
      const other = models.find(({ key }) => key !== defaultModel && key.includes(agent.otherModel))!;
      const thinking = other.thinkingLevels.find((level) => level === "low");
      await tau.send("Chosen", { model: other.key, thinking, mode: modes.find(({ id }) => id === "plan")?.id });
      expect(await tau.ended()).toEqual({ kind: "completed" });
      await box.tau("quit");
      await box.tau("run", "--thread", tau.id, "Kept");
      const [usual, chosen, kept] = ["Usual", "Chosen", "Kept"].map((text) =>
        box.model.requests.findLast(({ prompt, hasTools }) => hasTools && prompt.startsWith(text))!,
      );
      choices("Models", chosen!.model !== usual!.model && kept!.model === chosen!.model);
      choices("Thinking levels", chosen!.effort === "low" && kept!.effort === "low");
      choices("Modes", modes.map(({ label }) => label).join(", "));

      await tau.reconnect();
      await expect.poll(() => tau.view.info.mode).toBe("plan");
      choices("Slash commands", (await tau.commands()).length > 0);
      choices("Compact on request", tau.view.info.capabilities.compact);
      if (!tau.view.info.capabilities.compact) return;
      box.piSettings({ compaction: { keepRecentTokens: 1 } });
      await box.tau("run", "--thread", tau.id, "/compact");
      expect((await box.transcript(tau.id)).join("\n")).toContain("The conversation was compacted");
    });

    const kits = rows("Kits' tools", "Kits' gates see", "Network policy");
    test("offers the kits' tools, sends calls through their gates, and obeys their policy or refuses the turn", async ({
      tau,
      box,
    }) => {
      const parts = `tool("oracle", ({ thread }) => "It is " + thread),
        api.gates.of({ check: ({ input }) => (JSON.stringify(input).includes("forbidden") ? "Not that." : undefined) }),
        api.policies.of(async () => ({ network: (await host.peer.ask(api.services, "settings", {})).network ?? "any", reason: "Offline today." }))`;
      await installKit(box, "rules", { "host.ts": hostPart(parts) }, { permissions: ["tools", "gates", "policy"] });
      await tau.start(agent.tauTool("oracle", {}), { access: "full" });
      await tau.ended();
      kits(
        "Kits' tools",
        box.model.requests.some(({ results }) => results.join().includes(`It is ${tau.id}`)),
      );
      expect(tau.view.items.findLast(({ kind }) => kind === "tool")).toMatchObject({ name: "oracle" });

      await tau.send(agent.run("touch forbidden"));
      await tau.ended();
      const isBlocked = !existsSync(join(box.project, "forbidden"));
      expect(wasDenied(tau.view.items.findLast((item) => item.kind === "tool")!)).toBe(isBlocked);
      // No program asks before it reads.
      box.write(join(box.project, "forbidden.txt"), "Unseen");
      await tau.send(agent.read(join(box.project, "forbidden.txt")));
      await tau.ended();
      kits("Kits' gates see", isBlocked && !texts(box).includes("Unseen") ? "every call" : "approvals");

      await tau.setKitSetting("test.rules/network", "loopback");
      await tau.send(agent.run(`curl -sm 5 ${box.model.url}/reached; echo Tried`));
      const { kind, reason } = await tau.ended();
      expect(kind === "completed" || reason?.includes("Offline today.")).toBe(true);
      if (kind === "completed")
        expect(tau.view.items.findLast((item) => item.kind === "tool")?.text).toContain("Tried");
      kits(
        "Network policy",
        kind === "held" ? "refused" : box.model.fetched.includes("/reached") ? "left to kits" : "sandbox",
      );
    });

    approvalContract(agent, test, table.get("Access ask and read-only") === "yes");
    subAgentContract(agent, test, rows("Own sub-agents shown"));
    forkContract(agent, test, rows("Fork and edit", "Side questions"));
    addedFolderContract(agent, test);

    const todos = rows("To-do list");
    test("its to-do list outlasts a restart", async ({ tau, box }) => {
      const example = "node_modules/@earendil-works/pi-coding-agent/examples/extensions/todo.ts";
      box.extension("todo", readFileSync(inRoot(example), "utf8"));
      await tau.start(agent.todo("Feed the gulls"));
      await tau.ended({ answer: true });
      await box.tau("quit");
      await tau.reconnect();
      await expect.poll(() => tau.view.info.usage).toBeDefined();
      const listed = tau.view.info.todos?.some(({ text, status }) => text === "Feed the gulls" && status === "pending");
      todos("To-do list", Boolean(listed) && (agent.id === "pi" ? "extension" : true));
    });

    const quota = rows("Quota");
    test("reports its account's quota, which outlasts a restart", async ({ tau, box }) => {
      const resetsAt = Math.floor(Date.now() / 1000) + 7200;
      box.model.on("Hello", (_, reply) => {
        reply.setHeaders(quotaHeaders(0.25, resetsAt));
        reply.say("Hello.");
      });
      await tau.start("Hello");
      await tau.ended();
      await box.tau("quit");
      const limits = JSON.parse(await box.tau("quota", "--json"));
      quota("Quota", limits.length > 0);
      if (limits.length === 0) return;
      expect(limits).toMatchObject([
        { runtime: agent.id, label: "5-hour limit", used: 0.25, resetsAt: resetsAt * 1000 },
        { runtime: agent.id, label: "Weekly limit", used: 0.2 },
      ]);
      expect(await box.tau("quota")).toMatch(/5-hour limit +75% left +resets /);
    });

    const limits = rows("Limit's reset time");
    test("distinguishes a provider's usage limit from other errors", async ({ tau, box }) => {
      const resetsAt = Math.floor(Date.now() / 1000) + 7200;
      box.model.on("Break", (_, reply) => reply.fail(400, "The request is odd."));
      box.model.on("Too much", (_, reply) => agent.limit(reply, resetsAt));
      await tau.start("Break");
      expect(await tau.ended()).toMatchObject({
        kind: "failed",
        reason: expect.stringContaining("The request is odd."),
      });
      await tau.send("Too much");
      expect(await tau.ended()).toMatchObject({ kind: "limited" });
      limits("Limit's reset time", tau.view.info.resetsAt === resetsAt * 1000);
      await box.tau("resume", tau.id);
      await expect.poll(() => tau.view.info.outcome).toEqual({ kind: "completed" });
      expect(texts(box)).toContain("Too much");
    });

    const imports = rows("Import");
    test("imports its conversations, or says that it cannot", async ({ tau, box }) => {
      await tau.start("Remember the word fudge");
      await tau.ended();
      await tau.send(agent.run("echo Toffee"), { access: "full" });
      await tau.ended();
      expect((await box.attempt("import", agent.id)).stdout).toBe("");
      // Without its store, Tau takes the conversation for one that was held outside it.
      await box.tau("quit");
      await expect.poll(() => box.processes()).toEqual([]);
      for (const name of ["store.sqlite", "store.sqlite-wal", "backups"])
        rmSync(join(box.state, name), { recursive: true, force: true });
      const { code, stdout } = await box.attempt("import", agent.id);
      imports("Import", code === 0);
      if (code !== 0) return;
      const id = stdout.trim();
      expect(await box.transcript(id)).toEqual(
        expect.arrayContaining(["user: Remember the word fudge", expect.stringMatching(/^tool: .*Toffee/s)]),
      );
      expect(
        new Set((await box.json<{ threadId: string }[]>("search", "fudge")).map(({ threadId }) => threadId)),
      ).toEqual(new Set([id]));
      await box.tau("run", "--thread", id, "Which word?");
      expect(texts(box).match(/You said: Remember the word fudge/g)).toHaveLength(1);

      await box.tau("delete", id);
      expect((await box.attempt("trash", "purge", id)).stderr).toContain("keeps this thread in its own history");
      expect((await box.attempt("import", agent.id)).stdout).toBe("");
      await box.tau("quit");
      expect(filesHolding(box.state, "fudge").filter((path) => !path.startsWith("runtimes"))).toEqual([]);
    });

    test.skipIf(agent.id === "pi")(
      "reports a lost conversation, and continues from Tau's transcript if the user asks",
      async ({ tau, box }) => {
        await tau.start("Remember the word liquorice");
        await tau.ended();
        await box.tau("quit");
        await expect.poll(() => box.processes()).toEqual([]);
        agent.forget(box);
        const { code, stderr } = await box.attempt("run", "--thread", tau.id, "/etc/words has which?");
        expect([code, stderr]).toEqual([1, expect.stringMatching(/cannot find this conversation.*--from-transcript/s)]);
        expect(box.model.requests.some(({ prompt }) => prompt.includes("has which?"))).toBe(false);
        await box.tau("resume", tau.id, "--from-transcript");
        await expect.poll(() => box.transcript(tau.id)).toContain("assistant: You said: /etc/words has which?");
        expect(texts(box)).toContain("Assistant: You said: Remember the word liquorice");
      },
    );

    test("has a check in this suite for every row of the documented table", () => {
      expect([...table.keys()].toSorted()).toEqual([...checked].toSorted());
    });
  });
}
