import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect } from "vitest";
import { bash, journey } from "../support/journey.ts";
import { hostPart, installKit, kitStatus, resultOf, use, writeKit } from "../support/kits.ts";

/** A tool that runs each of the expressions, and reports what came of it as JSON. */
const probing = (probes: Record<string, string>) =>
  `tool("probe", async (call) => { const found = {};
    ${Object.entries(probes)
      .map(
        ([name, probe]) =>
          `found.${name} = await (async () => ${probe})().catch((error) => error.code + ": " + error.message);`,
      )
      .join("\n")}
    return JSON.stringify(found); })`;
const service = (type: string, payload: object | string = {}) =>
  `host.peer.ask(api.services, "${type}", ${typeof payload === "string" ? payload : JSON.stringify(payload)})`;

journey("a kit's host part can use only the permissions that it was granted", async ({ box }) => {
  box.env.SOME_API_KEY = "sk-made-up";
  const secret = join(box.home, "secret.json");
  box.write(secret, { secret: true });
  const probes = {
    read: `require("node:fs").readFileSync(${JSON.stringify(secret)}, "utf8")`,
    write: `require("node:fs").writeFileSync(${JSON.stringify(join(box.project, "written"))}, "")`,
    spawn: `require("node:child_process").execSync("true")`,
    sqlite: `require("node:sqlite") && "loaded"`,
    heapGb: `Math.round(require("node:v8").getHeapStatistics().heap_size_limit / 2 ** 30)`,
    environment: `Object.keys(process.env)`,
    list: `(await host.peer.ask(kit.threads, "list", { limit: 9 })).rows.length`,
    widen: `host.peer.ask(kit.threadAt(call.thread), "set-access", { access: "full" })`,
    link: `host.peer.ask(kit.host, "sign-in-code", {})`,
    grant: `host.peer.ask(kit.kits, "restart", { id: "x" })`,
    shell: service("environment"),
    worker: `host.peer.ask({ path: "worker/", protocol: { messages: { read: kit.repeatable("read", {}, z.string()) } } }, "read", {})`,
  };
  const worker = hostPart(
    `api.actors.of(() => api.serve({ messages: { read: kit.repeatable("read", {}, z.string()) } }, { read: () => ${probes.read} }))`,
  );
  await installKit(
    box,
    "nosy",
    { "host.ts": hostPart(probing(probes)), "worker.ts": worker },
    { permissions: ["tools", "threads:read"] },
  );
  const denied = expect.stringContaining("ERR_ACCESS_DENIED");
  expect(JSON.parse(await resultOf(box, use("probe")))).toEqual({
    read: denied,
    write: denied,
    spawn: denied,
    sqlite: expect.stringContaining("ERR_UNKNOWN_BUILTIN_MODULE"),
    heapGb: 1,
    environment: ["TAU_PROCESS_TAG"],
    list: 1,
    widen: expect.stringContaining('needs the permission "threads:write"'),
    link: "forbidden: A kit cannot reach host.",
    grant: "forbidden: A kit cannot reach kits.",
    shell: expect.stringContaining('needs the permission "subprocess"'),
    worker: expect.stringContaining("Access to this API has been restricted"),
  });

  const refusal = async (folder: string) => (await box.attempt("kit", "install", "--link", "--yes", folder)).stderr;
  expect(await refusal(writeKit(box, "unasked", { "host.ts": hostPart("api.gates.of({ check() {} })") }))).toContain(
    'does not ask for the permission "gates"',
  );
  const smuggler = writeKit(box, "smuggler", {
    "host.ts": `import found from "./inside.json"; export default () => [found];`,
  });
  symlinkSync(secret, join(smuggler, "inside.json"));
  expect(await refusal(smuggler)).toContain(`${secret} is not one of the kit's own files`);
});

journey(
  "a kit that throws, crashes or hangs is stopped and reported, its call fails, and the thread continues",
  async ({ box, visit }) => {
    const contributions = `
    tool("fail", () => { throw new Error("Not today."); }),
    tool("crash", () => new Promise(() => setTimeout(() => { throw new Error("Out of the blue."); }))),
    tool("hang", () => { for (;;); }),
    api.gates.of({ check: ({ input }) => { if (input.command === "touch unchecked") throw new Error("No idea."); } })`;
    await installKit(box, "shaky", { "host.ts": hostPart(contributions) }, { permissions: ["tools", "gates"] });
    const tau = await visit();
    const startAgain = async () => {
      await tau.settled();
      await tau.button("Show").last().click();
      await tau.button("Restart").click();
      await expect.poll(() => kitStatus(box, "test.shaky")).toBe("on");
      await tau.button("Back").click();
    };
    await tau.say(use("fail"));
    await tau.shows("The tool gave: Not today.");
    await tau.say(use("crash"));
    await tau.shows("The tool gave: The extension shaky stopped before it answered.");
    await tau.says("The extension shaky has stopped. It threw Error: Out of the blue.");
    await startAgain();
    await tau.say(bash("touch unchecked"));
    await tau.shows("The tool gave: The call was not run, because the extension shaky could not check it: No idea.");
    await startAgain();
    await tau.say(use("hang"));
    await tau.says("The extension shaky has stopped. It stopped responding.");
    await tau.say(bash("touch unchecked"));
    await tau.shows("The tool gave: The extension test.shaky checks every call, but it has stopped or changed.");
    expect((await box.attempt("doctor")).stdout).toContain("test.shaky has stopped. It stopped responding.");
    await box.tau("kit", "off", "test.shaky");
    await tau.say(bash("echo still here"));
    await tau.shows("The tool gave: still here");
    expect([box.processes("kit-process"), existsSync(join(box.project, "unchecked"))]).toEqual([[], false]);
  },
);

journey(
  "a kit can use the host's threads, settings, clients, commands, config changes, media and policy",
  async ({ box }) => {
    const foreign = box.session((session) => session.user("From elsewhere").reply("Over there."), {
      cwd: "/elsewhere",
    });
    box.write(join(box.agentDir, "trust.json"), { [box.project]: true });
    box.config({ kitSettings: { "test.user/colour": "red", "test.user/size": 1, "test.other/secret": 2 } });
    box.write(join(box.project, ".tau/config.json"), { kitSettings: { "test.user/colour": "blue" } });
    const limit = (hosts: string[], reason: string) =>
      `api.policies.of(() => (${JSON.stringify({ network: "loopback", hosts, reason })}))`;
    const pictures = `api.media.of({ list: (thread) => [{ id: "1", mime: "image/png", title: thread }], read: () => ({ mime: "image/png", bytes: Uint8Array.of(7) }) })`;
    await installKit(
      box,
      "other",
      { "host.ts": hostPart(`${limit(["a.example", "b.example"], "One.")}, ${pictures}`) },
      { permissions: ["policy", "media"] },
    );
    const probes = {
      started: `host.peer.ask(kit.threads, "start", { id: "made-by-a-kit", cwd: call.cwd, text: "From the kit" }).then(() => "yes")`,
      imported: service(
        "import-thread",
        `{ cwd: call.cwd, origin: "laptop", session: Buffer.from(${JSON.stringify(readFileSync(foreign.path, "utf8"))}) }`,
      ),
      rubbish: service("import-thread", `{ cwd: call.cwd, origin: "laptop", session: Buffer.from("rubbish") }`),
      settings: service("settings", "{ cwd: call.cwd }"),
      clients: `kit.readOnce(host.peer, api.clients)`,
      commands: `Promise.all(["git", "no-such-program"].map((name) => ${service("find-command", "{ name }")}))`,
      media: service("list-media", { thread: "t" }),
      bytes: `[...(await ${service("read-media", { thread: "t", kit: "test.other", id: "1" })}).bytes]`,
      policy: service("policy", "{ cwd: call.cwd }"),
    };
    const heard = `tool("heard", async () => JSON.stringify([await kit.readOnce(host.peer, api.services), happened, await ${service("policy", { cwd: "/" })}])), api.observers.of(({ type }) => happened.includes(type) || happened.push(type))`;
    const permissions = ["tools", "threads:write", "clients", "commands", "media", "policy"];
    await installKit(
      box,
      "user",
      { "host.ts": hostPart(`${probing(probes)}, ${heard}, ${limit(["b.example"], "Two.")}`, "const happened = [];") },
      { permissions },
    );

    const found = JSON.parse(await resultOf(box, use("probe")));
    expect(found).toEqual({
      started: "yes",
      imported: expect.not.stringContaining(foreign.id),
      rubbish: expect.stringContaining("That is not a Pi session"),
      settings: { colour: "blue", size: 1 },
      clients: ["cli"],
      commands: [expect.stringMatching(/\/git$/), null],
      media: [{ id: "1", mime: "image/png", title: "t", kit: "test.other" }],
      bytes: [7],
      policy: { network: "loopback", hosts: ["b.example"], reason: "One. Two." },
    });
    await expect
      .poll(() => box.transcript("made-by-a-kit"))
      .toEqual(["user: From the kit", "assistant: You said: From the kit"]);
    await box.tau("run", "--thread", found.imported, "And here?");
    expect(box.model.requests.at(-1)!.messages.map(({ text }) => text)).toContain("Over there.");

    // A provider that has failed counts as the strictest.
    box.write(join(box.root, "kits/other/host.ts"), "throw new Error('Broken.');");
    await expect.poll(() => kitStatus(box, "test.other")).toBe("failed: It failed to start: Broken.");
    const before = JSON.parse(await resultOf(box, use("heard")))[0];
    await box.tau("kit", "off", "tau.files");
    const [revision, events, policy] = JSON.parse(await resultOf(box, use("heard", { again: true })));
    expect([revision > before, events.slice(0, 3), policy.hosts]).toEqual([
      true,
      ["thread-started", "tool-ended", "turn-ended"],
      [],
    ]);
  },
);

journey(
  "the MCP SDK's client can call a thread's tools, through the gates, until that thread's runtime closes",
  async ({ box, visit }) => {
    const piPart = `import { writeFileSync } from "node:fs"; export default (_, { thread }) => { if (thread) writeFileSync(${JSON.stringify(box.root)} + "/" + thread.id, JSON.stringify(thread.mcp)); };`;
    const contributions = `tool("whose", ({ thread }) => thread, { readOnly: true }), tool("change", () => "Changed", { parameters: z.object({ what: z.string() }) })`;
    await installKit(box, "mcp", { "host.ts": hostPart(contributions), "pi.ts": piPart }, { permissions: ["tools"] });
    const connect = async (access: string) => {
      const id = await box.tau("run", "--detach", "--access", access, "Hello");
      await expect.poll(() => box.transcript(id)).toHaveLength(2);
      const { url, token } = JSON.parse(readFileSync(join(box.root, id), "utf8"));
      const client = new Client({ name: "test", version: "1" });
      await client.connect(
        new StreamableHTTPClientTransport(new URL(url), {
          requestInit: { headers: { Authorization: `Bearer ${token}` } },
        }),
      );
      const call = async (name: string, input = {}) => {
        const { content, isError } = await client.callTool({ name, arguments: input });
        return `${isError ? "error: " : ""}${(content as { text: string }[])[0]!.text}`;
      };
      return { id, url, client, call };
    };
    const [asking, reading] = [await connect("ask"), await connect("read-only")];
    const { tools } = await asking.client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["ask_questions", "whose", "change"]));
    expect(tools.find(({ name }) => name === "change")!.inputSchema).toMatchObject({
      type: "object",
      required: ["what"],
    });
    expect([await asking.call("whose"), await reading.call("whose")]).toEqual([asking.id, reading.id]);
    expect(await reading.call("change", { what: "x" })).toContain("error: This thread is read-only");

    const tau = await visit(asking.id);
    for (const [input, result] of [
      [{ what: "this" }, "Changed"],
      [{}, "error: Invalid arguments (what)"],
    ] as const) {
      const answer = asking.call("change", input);
      await tau.page
        .getByRole("region", { name: "Approval" })
        .getByText(JSON.stringify(input, null, 2))
        .waitFor();
      await tau.button("Allow once").click();
      expect(await answer).toContain(result);
    }

    expect((await fetch(asking.url, { method: "POST" })).status).toBe(401);
    await tau.threadMenu("Repair");
    await tau.says("agent was stopped");
    await expect(asking.call("whose")).rejects.toThrow("belongs to no running thread");
    expect(await reading.call("whose")).toBe(reading.id);
  },
);

journey(
  "the host's log records an error that a kit logs, and the stack trace of a bug in its actor",
  async ({ box }) => {
    const buggy = `{ messages: { read: kit.repeatable("read", {}) } }`;
    const worker = hostPart(`api.actors.of(() => api.serve(${buggy}, { read: () => host.missing.field }))`);
    const save = `tool("save", async () => {
    await Promise.reject(new Error("The disk is full.")).catch(host.logged("The notes could not be saved"));
    return host.peer.ask({ path: "worker/", protocol: ${buggy} }, "read", {});
  })`;
    await installKit(box, "notes", { "host.ts": hostPart(save), "worker.ts": worker }, { permissions: ["tools"] });
    expect(await resultOf(box, use("save"))).toContain("Cannot read properties of undefined");
    const errors = () =>
      readFileSync(join(box.state, "host.log"), "utf8")
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line))
        .filter(({ level }) => level === "error");
    await expect.poll(errors).toMatchObject([
      {
        message: "The notes could not be saved (test.notes)",
        error: expect.stringMatching(/^Error: The disk is full\.\n +at /),
      },
      {
        message: expect.stringMatching(/^A request to .* failed \(test\.notes\)$/),
        error: expect.stringMatching(/^TypeError: .*\n +at /),
      },
    ]);
  },
);

journey("a kit's variables for a folder reach the agent's commands, and follow a change", async ({ box }) => {
  box.env.UNWANTED = "set";
  const file = join(box.project, "variables.json");
  const read = `api.variables.of((cwd) => JSON.parse(require("node:fs").readFileSync(cwd + "/variables.json", "utf8")))`;
  box.write(file, { HARBOUR: "open", UNWANTED: null, TAU_PROCESS_TAG: "other/" });
  await installKit(box, "variables", { "host.ts": hostPart(read) }, { permissions: ["files", "subprocess"] });
  const print = bash('echo "${HARBOUR-none} ${UNWANTED-none} $TAU_PROCESS_TAG"');
  expect(await resultOf(box, print)).toMatch(/^open none (?!other)\S/);

  box.write(file, {});
  const [{ id }] = await box.json<[{ id: string }]>("threads");
  expect(await resultOf(box, print, "--thread", id)).toMatch(/^none set /);
});
