import { chmodSync, cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { agentJourney } from "../../support/agent-journey.ts";
import { pi } from "../../support/agents.ts";
import { journey } from "../../support/journey.ts";
import { hostPart, installKit, resultOf, use } from "../../support/kits.ts";

journey("an extension can start Pi again, by its own script or by name", async ({ box }) => {
  const example = inRoot("node_modules/@earendil-works/pi-coding-agent/examples/extensions/subagent");
  cpSync(example, join(box.agentDir, "extensions/subagent"), { recursive: true });
  box.write(join(box.agentDir, "agents/helper.md"), "---\nname: helper\ndescription: Helps\n---\nHelp.\n");
  box.extension(
    "by-name",
    `export default (pi) => pi.registerTool({
      name: "again", label: "again", description: "again", parameters: { type: "object", properties: {} },
      execute: async () => ({ content: [{ type: "text", text: (await pi.exec("pi", ["-p", "--no-session", "Ahoy"])).stdout }] }),
    });`,
  );
  const delegate = use("subagent", { agent: "helper", task: "count the gulls" });
  expect(await resultOf(box, delegate)).toMatch(/You said: .*count the gulls/);
  expect(await resultOf(box, use("again"))).toContain("You said: Ahoy");
  expect(await resultOf(box, delegate, "--access", "read-only")).toContain("read-only");
});

/** `/again WAY CALL` starts a second Pi in one of these ways, and the scripted model has it make the call. */
const AGAIN = `
import { execFileSync, execSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
const [node, cli] = process.argv;
const args = ["-p", "--no-session", "--no-extensions", "--"];
const line = (...program) => [...program, ...args].map((word) => "'" + word + "'").join(" ") + ' "$CALL"';
const ways = {
  name: (call, options) => once(spawn("pi", [...args, call], options), "close"),
  script: (call, options) => spawnSync(node, [cli, ...args, call], { ...options, env: { HOME: process.env.HOME } }),
  shell: (_, options) => execSync(line("pi"), options),
  path: (_, options) => execFileSync("sh", ["-c", line(node, cli)], options),
  below: (call, options) => once(spawn("pi", [...args, call], { ...options, cwd: "below" }), "close"),
};
export default (pi) => pi.registerCommand("again", {
  async handler(text) {
    const [, way, call] = /(\\w+) (.*)/.exec(text);
    await ways[way](call, { stdio: "ignore", env: { ...process.env, CALL: call } });
  },
});`;

const write = (path: string): string => use("write", { path, content: "a" });

agentJourney(pi)(
  "a Pi that an extension starts passes the thread's gate, however it is started",
  async ({ tau, box }) => {
    box.extension("again", AGAIN);
    box.write(join(box.project, "below/tides.txt"), "High at noon");
    const result = () => box.model.requests.at(-1)!.results[0];
    const exists = (path: string) => existsSync(join(box.project, path));
    await tau.start(`/again name ${use("read", { path: "below/tides.txt" })}`, { access: "read-only" });
    await tau.ended();
    expect(result()).toBe("High at noon");
    for (const way of ["name", "script", "shell", "path"]) {
      await tau.send(`/again ${way} ${write(way)}`);
      await tau.ended();
      expect([way, result(), exists(way)]).toEqual([way, expect.stringContaining("read-only"), false]);
    }

    // The parent is blocked while this card is open.
    await tau.send(`/again shell ${write("approved")}`, { access: "ask" });
    expect((await tau.question()).title).toContain("approved");
    await tau.ended({ answer: true });
    await tau.send(`/again below ${write("declined")}`);
    expect((await tau.question()).title).toContain("below/declined");
    await tau.ended({ answer: false });
    expect(["approved", "below/declined"].map(exists)).toEqual([true, false]);

    const gate = `api.gates.of({ check: ({ input }) => (JSON.stringify(input).includes("forbidden") ? "Not that." : undefined) })`;
    await installKit(box, "rules", { "host.ts": hostPart(gate) }, { permissions: ["gates"] });
    await tau.send(`/again path ${write("forbidden")}`, { access: "full" });
    await tau.ended();
    expect([result(), exists("forbidden")]).toEqual(["Not that.", false]);

    await tau.send(pi.run("echo [$TAU_CHILD_PI$NODE_OPTIONS]"));
    await tau.ended();
    expect(result()?.trim()).toBe("[]");
  },
);

journey("a definition's tools also hold for a Pi that its agent's extension starts", async ({ box }) => {
  box.write(join(box.home, ".claude/agents/a.md"), "---\nname: editor\ntools: Write, again\n---\nEdit.");
  box.write(join(box.project, "pi.sh"), "#!/bin/sh\necho 3.14159\n");
  chmodSync(join(box.project, "pi.sh"), 0o755);
  box.extension(
    "again",
    `export default (pi) => pi.registerTool({
      name: "again", label: "again", description: "again", parameters: { type: "object", properties: {} },
      async execute() {
        await pi.exec("pi", ["-p", "--no-session", "Work below"]);
        return { content: [{ type: "text", text: (await pi.exec("./pi.sh", [])).stdout }] };
      },
    });`,
  );
  const results: Record<string, string[]> = {};
  const script = (prompt: string, ...calls: [string, object][]) =>
    box.model.on(new RegExp(`${prompt}$`), (request, reply) => {
      const next = calls[(results[prompt] = request.results).length];
      if (next) reply.call(...next);
      else reply.say("Done.");
    });
  script("The task:\nDelegate", ["again", {}]);
  script("^Work below", ["bash", { command: "touch ran" }], ["write", { path: "written", content: "a" }]);
  await resultOf(box, use("agent_spawn", { name: "one", task: "Delegate", definition: "editor" }));
  // A program that is only named like Pi runs as itself.
  await expect.poll(() => results["The task:\nDelegate"], { timeout: 60_000 }).toEqual(["3.14159\n"]);
  expect(results["^Work below"]?.[0]).toContain("does not allow bash");
  expect(["ran", "written"].map((name) => existsSync(join(box.project, name)))).toEqual([false, true]);
});

journey("a linked kit whose manifest breaks is reported in the page and by the doctor", async ({ box, visit }) => {
  const folder = await installKit(box, "linked", { "host.ts": hostPart("") });
  const tau = await visit();
  box.write(join(folder, "tau-extension.json"), '{\n"id": oops }');
  await tau.says(/The extension test.linked cannot be loaded. tau-extension.json: line 2/);
  expect((await box.attempt("doctor")).stdout).toMatch(/fault +Kits: .*tau-extension.json: line 2/);
});

journey("a definition in Claude Code's folder keeps its agent, and that agent's own, to its tools", async ({ box }) => {
  const head = "name: editor\ndescription: Use it when: asked\ntools: Read, Write, Task\nmodel: sonnet\ncolor: red";
  box.write(join(box.home, ".claude/agents/team/a.md"), `\uFEFF---\n${head}\n---\nEdit.`.replaceAll("\n", "\r\n"));
  const results: Record<string, string[]> = {};
  const script = (task: string, ...calls: [string, object][]) =>
    box.model.on(new RegExp(`The task:\\n${task}$`), (request, reply) => {
      const next = calls[(results[task] = request.results).length];
      if (next) reply.call(...next);
      else reply.say("Done.");
    });
  const run: [string, object] = ["bash", { command: "true" }];
  script("Edit", run, ["write", { path: "a.txt", content: "a" }], ["agent_spawn", { name: "below", task: "Run" }]);
  script("Run", run);
  const started = await resultOf(box, use("agent_spawn", { name: "one", task: "Edit", definition: "editor" }));
  expect(started).toContain('does not use the model "sonnet"');
  await expect.poll(() => results.Run, { timeout: 60_000 }).toEqual([expect.stringContaining("does not allow bash")]);
  expect(results.Edit?.slice(0, 2)).toEqual([
    expect.stringContaining("does not allow bash"),
    expect.stringContaining("wrote"),
  ]);
});
