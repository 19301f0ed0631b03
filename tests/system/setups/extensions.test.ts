import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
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
  // The second Pi passes no gate, so it must not be started at all.
  expect(await resultOf(box, delegate, "--access", "read-only")).toContain("read-only");
});

journey("a Pi that an extension starts in a restricted thread can only read", async ({ box }) => {
  box.extension(
    "again",
    `export default (pi) => pi.registerCommand("again", {
      handler(name) {
        const [program, ...script] = name === "ask" ? [process.execPath, process.argv[1]] : ["pi"];
        return pi.exec(program, [...script, "-p", "--no-session", "--tools", "read,write", "--", "Write " + name]);
      },
    });`,
  );
  const results = {};
  for (const access of ["read-only", "ask", "full"]) {
    box.model.on(new RegExp(`^Write ${access}$`), (request, reply) => {
      if ((results[access] = request.results[0])) reply.say("Done.");
      else reply.call("write", { path: access, content: "a" });
    });
    await box.attempt("run", "--access", access, `/again ${access}`);
  }
  expect(results).toEqual({
    "read-only": expect.stringContaining("not found"),
    ask: expect.stringContaining("not found"),
    full: expect.stringContaining("wrote"),
  });
});

journey("a linked kit whose manifest breaks is reported in the page and by the doctor", async ({ box, visit }) => {
  const folder = await installKit(box, "linked", { "host.ts": hostPart("") });
  const tau = await visit();
  box.write(join(folder, "tau-extension.json"), '{\n"id": oops }');
  await tau.says(/The kit test.linked cannot be loaded. tau-extension.json: line 2/);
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
