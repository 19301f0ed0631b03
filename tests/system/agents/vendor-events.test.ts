// What Codex and Claude Code send besides the contract's events, on the real programs.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { IGNORED_ITEMS, IGNORED_NOTIFICATIONS, REFUSED_REQUESTS } from "../../../kits/codex/ignored.ts";
import { eventsOf } from "../../../kits/codex/items.ts";
import { NotificationMapper } from "../../../kits/codex/notifications.ts";
import { answer } from "../../../kits/codex/requests.ts";
import { agentJourney, type ThreadDriver } from "../../support/agent-journey.ts";
import { claudeCode, codex, codexConfig } from "../../support/agents.ts";
import { checkKinds } from "../../support/event-kinds.ts";
import { use } from "../../support/kits.ts";

const [onCodex, onClaude] = [agentJourney(codex), agentJourney(claudeCode)];
const SERVERS = {
  bakery: { command: process.execPath, args: [inRoot("tests/support/asking-server.ts")] },
  broken: { command: "false", args: [] },
};

const notices = (tau: ThreadDriver) => tau.view.items.flatMap((item) => (item.kind === "notice" ? item.text : []));
const lastRequest = ({ box }: ThreadDriver) => box.model.requests.findLast(({ hasTools }) => hasTools)!;

onCodex("each kind of event in Codex's generated types is mapped, or ignored with a reason", async ({ box }) => {
  const out = join(box.root, "types");
  const command = [box.env.TAU_CODEX_COMMAND!, "app-server", "generate-ts", "--experimental", "--out", out];
  execFileSync(process.execPath, command, { env: box.env, stdio: "ignore" });
  const kindsIn = (file: string, key: string): string[] =>
    Array.from(
      readFileSync(join(out, file), "utf8").matchAll(new RegExp(`"${key}": "([^"]+)"`, "g")),
      ([, kind]) => kind!,
    );

  await checkKinds(kindsIn("ServerNotification.ts", "method"), IGNORED_NOTIFICATIONS, (method) =>
    new NotificationMapper("openai").eventsOf({ method, params: {} } as never),
  );
  await checkKinds(kindsIn("v2/ThreadItem.ts", "type"), IGNORED_ITEMS, (type) => eventsOf({ type } as never, true));
  await checkKinds(kindsIn("ServerRequest.ts", "method"), REFUSED_REQUESTS, async (method) => {
    const events: never[] = [];
    const host = { report: (event: never) => events.push(event) };
    await answer(host as never, new Map(), { method, params: { url: "https://example.test" } } as never);
    return events;
  });
});

onCodex(
  "Codex is asked for reasoning summaries and a plan, unless the user's config says otherwise",
  async ({ tau, box }) => {
    await box.tau("run", "--runtime", "codex", "Hello");
    expect(lastRequest(tau)).toMatchObject({ thinkingDisplay: "auto", tools: expect.arrayContaining(["update_plan"]) });
    const own = 'model = "gpt-5.5"\nmodel_reasoning_summary = "detailed"\ntools.update_plan.enabled = false';
    box.write(join(box.home, ".codex/config.toml"), codexConfig(box, own));
    await box.tau("run", "--runtime", "codex", "Hello");
    expect(lastRequest(tau).thinkingDisplay).toBe("detailed");
    expect(lastRequest(tau).tools).not.toContain("update_plan");
  },
);

onCodex(
  "a request that Codex reroutes is shown and priced as the other model's, with its cache writes",
  async ({ tau, box }) => {
    const prices = { "openai/gpt-5.4": { input: 0, output: 0, cacheRead: 0, cacheWrite: 1000 } };
    box.write(join(box.home, ".tau/config.json"), { modelPrices: prices });
    box.model.on("Hello", (_, reply) => {
      reply.setHeader("openai-model", "gpt-5.4");
      reply.cacheWriteTokens = 400;
      reply.say("Hi.");
    });
    await tau.start("Hello");
    await tau.ended();
    expect(notices(tau)).toContainEqual(expect.stringContaining("answered by gpt-5.4 instead of gpt-5.5"));
    expect(await tau.ask("usage", {})).toMatchObject({ tokens: 1200, cost: expect.closeTo(0.4) });
  },
);

onCodex(
  "a sub-agent of Codex's newer kind is shown under its task's name, with one that it starts",
  async ({ tau, box }) => {
    box.write(join(box.home, ".codex/config.toml"), codexConfig(box, 'model = "gpt-6-sol"'));
    // Its task is encrypted, so the scripted model sees no prompt and takes the requests in their order.
    const spawn = (task_name: string) => ({ task_name, message: "Go", fork_turns: "none" });
    let asked = 0;
    box.model.on(/^<environment_context/, (_, reply) =>
      ++asked === 1 ? reply.call("collaboration.spawn_agent", spawn("inner")) : reply.say("Looked."),
    );
    await tau.start(use("collaboration.spawn_agent", spawn("outer")));
    expect(await tau.ended()).toEqual({ kind: "completed" });
    const [outer] = tau.view.info.subAgents!;
    expect(tau.view.info.subAgents).toMatchObject([
      { name: "outer", status: "done", model: "openai/gpt-6-sol" },
      { name: "inner", status: "done", parent: outer!.thread },
    ]);
    expect(tau.view.items).toContainEqual(expect.objectContaining({ name: "spawn_agent", subject: "outer" }));
    expect(await box.transcript(outer!.thread)).toContain("assistant: Looked.");
  },
);

onCodex("the turn ends when Codex closes a sub-agent that is still working", async ({ tau, box }) => {
  box.model.hold("Think for ever");
  box.model.on("Start and close", async ({ results }, reply) => {
    if (results.length === 0) return reply.call("multi_agent_v1.spawn_agent", { message: "Think for ever" });
    if (results.length > 1) return reply.say("Closed.");
    await expect.poll(() => box.model.prompts).toContain("Think for ever");
    reply.call("multi_agent_v1.close_agent", { target: JSON.parse(results[0]!).agent_id });
  });
  await tau.start("Start and close");
  expect(await tau.ended()).toEqual({ kind: "completed" });
  expect(tau.view.info.subAgents).toMatchObject([{ status: "stopped" }]);
});

onClaude(
  "Claude Code is asked to summarise its thinking, and says when another model answers a refusal",
  async ({ tau, box }) => {
    box.model.on("Hello", ({ model }, reply) => {
      reply.refuses = model === box.model.requests[0]!.model;
      reply.say(reply.refuses ? "" : "Hi.");
    });
    await tau.start("Hello", { model: "anthropic/opus" });
    await tau.ended();
    expect(box.model.requests.find(({ hasTools }) => hasTools)!.thinkingDisplay).toBe("summarized");
    expect(tau.view.items).toContainEqual(
      expect.objectContaining({ level: "warning", text: expect.stringContaining("Switched to Opus") }),
    );
  },
);

for (const [agent, test] of [
  [codex, onCodex],
  [claudeCode, onClaude],
] as const) {
  test(`${agent.label} shows an MCP server that does not start, and another's form as cards`, async ({ tau, box }) => {
    const tables = Object.entries(SERVERS).map(
      ([name, { command, args }]) =>
        `[mcp_servers.${name}]\ncommand = "${command}"\nargs = ${JSON.stringify(args)}\ndefault_tools_approval_mode = "approve"\n`,
    );
    box.write(join(box.home, ".codex/config.toml"), codexConfig(box, 'model = "gpt-5.5"') + tables.join(""));
    box.write(join(box.home, ".claude.json"), {
      mcpServers: { ...SERVERS, bakery: { ...SERVERS.bakery, alwaysLoad: true } },
    });
    await tau.start(use(agent === codex ? "mcp__bakery.order" : "mcp__bakery__order", {}), {
      // Codex declines every form when it runs without approvals.
      access: agent === codex ? "default" : "full",
    });
    for (const [title, given] of [
      ["cake", "Lemon"],
      ["count", "none"],
      ["count", "3"],
    ]) {
      const card = await tau.question();
      expect(card).toMatchObject({ title, message: expect.stringContaining("bakery asks: What would you like?") });
      await tau.ask("answer", { question: card.id, answer: given! });
      await expect.poll(() => tau.view.questions[0]?.id).not.toBe(card.id);
    }
    await tau.ended();
    expect(lastRequest(tau).results.join()).toContain('{"action":"accept","content":{"cake":"Lemon","count":3}}');
    await tau.send("Again");
    await tau.ended();
    expect(tau.view.items[0]!.kind).toBe("user");
    expect(notices(tau)).toEqual(["The MCP server broken did not start."]);

    // A side question that starts the program runs nothing, whatever the model calls.
    await box.tau("quit");
    await expect.poll(() => box.processes()).toEqual([]);
    const servers: unknown[] = [];
    const written = join(box.project, "aside.txt");
    box.model.on(/Change it$/, ({ results }, reply) => {
      servers.push(...box.processes("asking-server"));
      const [, tool, input] = /^use (\S+) (.*)$/s.exec(agent.run(`touch ${written}`))!;
      if (results.length === 0) reply.call(tool!, JSON.parse(input!));
      else reply.say("I cannot.");
    });
    await box.attempt("btw", tau.id, "Change it");
    expect(lastRequest(tau).prompt).toBe("Change it");
    expect([existsSync(written), servers]).toEqual([false, []]);
  });

  test(`${agent.label} forks on either side of a compaction`, async ({ tau, box }) => {
    await tau.start("Remember marzipan");
    await tau.ended();
    for (const text of ["Now nougat", "/compact", "Now praline"]) await box.tau("run", "--thread", tau.id, text);
    const seenAfterForkAt = async (prompt: string): Promise<string> => {
      const fork = await box.tau("fork", tau.id, tau.view.items.find(({ text }) => text === prompt)!.entry!);
      await box.tau("run", "--thread", fork, "Go on");
      const seen = JSON.stringify(lastRequest(tau).messages);
      expect(seen).not.toMatch(/<record>|praline/);
      return seen;
    };
    expect((await seenAfterForkAt("Now nougat")).match(/You said: Remember marzipan|nougat/g)).toEqual([
      "You said: Remember marzipan",
    ]);
    expect(await seenAfterForkAt("Now praline")).not.toContain("You said: Remember marzipan");
    expect(notices(tau).filter((text) => text.startsWith("Unrecognised"))).toEqual([]);
  });
}
