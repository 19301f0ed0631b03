import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { bash, journey } from "../support/journey.ts";

journey(
  "Pi edits a file for a prompt from the browser, and the thread is there after a reload",
  async ({ box, visit }) => {
    box.write(join(box.project, "greeting.txt"), "Hello, world\n");
    box.model.on("Greet Tau instead", ({ results }, reply) =>
      results.length > 0
        ? reply.say("I changed the **greeting**.")
        : reply.call("edit", { path: "greeting.txt", edits: [{ oldText: "world", newText: "Tau" }] }),
    );
    const tau = await visit();
    await tau.say("Greet Tau instead");
    await tau.shows("I changed the greeting.");
    expect(readFileSync(join(box.project, "greeting.txt"), "utf8")).toBe("Hello, Tau\n");

    await tau.page.reload();
    await tau.button(/^Worked for/).click();
    await tau.button(/^Details of edit greeting.txt/).click();
    expect(await tau.log.locator("ins").innerText()).toContain("Hello, Tau");
    expect(await tau.list.getByRole("link").allInnerTexts()).toEqual([expect.stringContaining("Greet Tau instead")]);
  },
);

journey("reading a session starts no runtime, and a new prompt continues from its history", async ({ box, visit }) => {
  box.extension(
    "witness",
    `import { writeFileSync } from "node:fs"; export default (pi) => pi.on("session_start", () => writeFileSync("started", ""));`,
  );
  const { id, path } = box.session((session) => session.turns(3));
  const before = readFileSync(path, "utf8");
  const tau = await visit(id);
  await tau.shows("Answer 3.");
  await tau.button("Model: First").waitFor();
  expect(existsSync(join(box.project, "started"))).toBe(false);

  await tau.say("And now?");
  await tau.shows("You said: And now?");
  expect(existsSync(join(box.project, "started"))).toBe(true);
  expect(box.model.requests[0]!.messages.map(({ text }) => text)).toContain("Answer 3.");
  expect(readFileSync(path, "utf8").startsWith(before)).toBe(true);
});

journey("Stop ends the turn and its processes, but not those of an earlier turn", async ({ box, visit }) => {
  const tau = await visit();
  await tau.say(bash("setsid sleep 801 >/dev/null 2>&1 & echo left"));
  await tau.shows("The tool gave: left");
  await tau.say(bash("setsid sleep 802 >/dev/null 2>&1 & sleep 803"));
  const sleeping = () =>
    box
      .processes()
      .map(({ command }) => command)
      .filter((command) => command.startsWith("sleep"))
      .toSorted();
  await expect.poll(sleeping).toEqual(["sleep 801", "sleep 802", "sleep 803"]);
  await tau.button("Stop").click();
  await tau.settled();
  await expect.poll(sleeping).toEqual(["sleep 801"]);
  await box.tau("quit");
  await expect.poll(() => box.processes()).toEqual([]);
});

journey(
  "a project's extension loads only once the user trusts the project, which Pi's trust store records",
  async ({ box, visit }) => {
    const ran = join(box.root, "ran");
    box.write(
      join(box.project, ".pi/extensions/own.ts"),
      `import { writeFileSync } from "node:fs"; writeFileSync(${JSON.stringify(ran)}, ""); export default () => {};`,
    );
    const { stdout, stderr } = await box.attempt("run", "Unattended");
    expect([stdout, stderr]).toEqual(["You said: Unattended\n", expect.stringContaining("is not trusted")]);

    const [{ id }] = await box.json<[{ id: string }]>("threads");
    const tau = await visit(id);
    await tau.say("Attended");
    await tau.says("Trust this project?");
    expect([existsSync(ran), await box.status(id)]).toEqual([false, "waiting"]);
    await tau.button("Trust this project").click();
    await tau.shows("You said: Attended");
    expect(existsSync(ran)).toBe(true);
    expect(JSON.parse(readFileSync(join(box.agentDir, "trust.json"), "utf8"))).toEqual({ [box.project]: true });
  },
);

journey(
  "without a model, the page and the terminal explain how to add one, and the prompt waits for it",
  async ({ box, visit }) => {
    const models = readFileSync(join(box.agentDir, "models.json"));
    rmSync(join(box.agentDir, "models.json"));
    const { code, stderr } = await box.attempt("run", "Anyone there?");
    expect([code, stderr]).toEqual([1, expect.stringContaining("No model is set up")]);
    expect((await box.attempt("doctor")).stdout).toMatch(/fault +Models: none is set up/);

    const [{ id }] = await box.json<[{ id: string }]>("threads");
    const tau = await visit(id);
    await tau.says("No model is set up yet");
    box.write(join(box.agentDir, "models.json"), models.toString().padEnd(2 ** 24 + 1));
    await tau.button("Try again").click();
    // The list of models reports this too, and may do so before the turn has failed.
    const failure = tau.page.locator(".callout", { has: tau.button("Try again") });
    await failure.getByText("models.json must be a file of at most 16 MB.").waitFor();
    box.write(join(box.agentDir, "models.json"), models);
    await tau.button("Try again").click();
    await tau.shows("You said: Anyone there?");
  },
);

journey("the user's MCP servers and skills reach the model", async ({ box }) => {
  box.write(
    join(box.agentDir, "skills/tidy/SKILL.md"),
    "---\nname: tidy\ndescription: Tidies the attic\n---\nSweep first.\n",
  );
  box.write(
    join(box.root, "server.mjs"),
    `import { createInterface } from "node:readline";
    const results = { initialize: (params) => ({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "dice", version: "1" } }),
      "tools/list": () => ({ tools: [{ name: "roll", description: "Rolls", inputSchema: { type: "object" } }] }), "tools/call": () => ({ content: [{ type: "text", text: "a six" }] }) };
    for await (const line of createInterface(process.stdin)) {
      const { id, method, params } = JSON.parse(line);
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method]?.(params) ?? {} }));
    }`,
  );
  box.write(join(box.agentDir, "mcp.json"), {
    mcpServers: { dice: { command: process.execPath, args: [join(box.root, "server.mjs")], exposure: "direct" } },
  });
  expect(await box.tau("run", "use mcp__dice__roll {}")).toBe("The tool gave: a six");
  expect(box.model.requests[0]!.messages[0]!.text).toContain("Tidies the attic");
});
