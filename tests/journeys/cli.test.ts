import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { bash, journey } from "../support/journey.ts";

async function occupy(port = 0): Promise<number> {
  const server = createServer().listen(port, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return (server.address() as AddressInfo).port;
}

journey("`tau run` separates the answer from progress, reads standard input and prints events", async ({ box }) => {
  expect(await box.attempt("run", bash("echo hi"))).toEqual({
    code: 0,
    stdout: "The tool gave: hi\n",
    stderr: "bash: echo hi\n",
  });
  expect((await box.start(["run", "-"], { input: "\uFEFFtwo\r\nlines\r\n" }).ended).stdout).toBe(
    "You said: two\nlines\n",
  );
  const events = (await box.tau("run", "--json", "--model", "scripted/second", "--thinking", "high", bash("echo hi")))
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(events.map(({ type }) => type)).toEqual(["accepted", "tool-started", "tool-ended", "text", "ended"]);
  expect(box.model.requests.at(-1)).toMatchObject({ model: "second", effort: "high" });
  await box.tau("run", "--thread", events[0].thread, "!echo stays text");
  expect(box.model.requests.at(-1)).toMatchObject({ model: "second", prompt: "!echo stays text" });
});

journey("a usage error prints one line with the cause, exits with 2 and creates no thread", async ({ box }) => {
  const calls: [named: string, ...args: string[]][] = [
    ["nobody", "run", "--thread", "nobody", "Hi"],
    ["../nobody", "show", "../nobody"],
    ["scripted/third", "run", "--model", "scripted/third", "Hi"],
    ["/no/such/folder", "run", "--cwd", "/no/such/folder", "Hi"],
    ["/no/such/folder", "web", "/no/such/folder"],
    ["abacus", "run", "--runtime", "abacus", "Hi"],
    ["everything", "run", "--access", "everything", "Hi"],
    ["empty", "run", " "],
    ["70000", "host", "--port", "70000"],
    ["frobnicate", "frobnicate"],
  ];
  for (const [named, ...args] of calls) {
    const { code, stderr } = await box.attempt(...args);
    expect([code, stderr.trim().split("\n")], args.join(" ")).toEqual([2, [expect.stringContaining(named)]]);
  }
  expect((await box.start(["run", "-"], { input: "x".repeat(4_000_100) }).ended).stderr).toContain("up to 4,000,000");
  expect(await box.json("threads")).toEqual([]);
});

journey(
  "commands that start together share one host, and a second `tau host` names the running one",
  async ({ box }) => {
    expect(await box.json("status")).toMatchObject({ running: false });
    const links = await Promise.all(Array.from({ length: 5 }, () => box.tau("link")));
    expect(new Set(links.map((link) => new URL(link).origin)).size).toBe(1);
    const { pid, url } = await box.json<{ pid: number; url: string }>("status");
    await expect.poll(() => box.processes("tau.js host").map((host) => host.pid)).toEqual([pid]);
    expect(await box.attempt("host")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`process ${pid}, ${url}`),
    });
    expect(statSync(box.state).mode & 0o777).toBe(0o700);
  },
);

journey("a restarted host reuses its port, says so when it cannot, and refuses a port in use", async ({ box }) => {
  const { port } = new URL(await box.tau("link"));
  await box.tau("quit");
  expect(new URL(await box.tau("link")).port).toBe(port);
  await box.tau("quit");
  await occupy(Number(port));
  expect(await box.attempt("host", "--port", port)).toEqual({
    code: 1,
    stdout: "",
    stderr: `tau: Port ${port} is in use by another program.\n`,
  });
  expect(await box.attempt("link")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`Port ${port} is in use`),
  });
});

journey("agents get the login shell's environment, and a slow or noisy shell delays nothing else", async ({ box }) => {
  const gate = join(box.root, "gate");
  box.write(
    join(box.home, ".profile"),
    `echo noise; echo more >&2; until [ -e ${gate} ]; do sleep 0.05; done; export FROM_PROFILE='two\nlines'`,
  );
  expect(await box.json("threads")).toEqual([]);
  box.write(gate, "");
  expect(await box.tau("run", bash('echo "$FROM_PROFILE"'))).toBe("The tool gave: two\nlines");
});

journey("Ctrl-C withdraws a queued prompt and stops a running one", async ({ box }) => {
  box.model.hold("Long");
  const running = box.start(["run", "Long"]);
  await expect.poll(() => running.output.stdout).toContain("Under way.");
  const [{ id }] = await box.json<[{ id: string }]>("threads");
  const queued = box.start(["run", "--thread", id, "Next"]);
  await expect.poll(() => queued.output.stderr).toContain("queued");
  queued.child.kill("SIGINT");
  expect((await queued.ended).code).toBe(1);
  expect(await box.status(id)).toBe("running");
  running.child.kill("SIGINT");
  expect(await running.ended).toMatchObject({ code: 1, stderr: expect.stringContaining("stopped") });
  expect([await box.status(id), box.model.prompts]).toEqual(["idle", ["Long"]]);
});

journey("`tau doctor` names each fault with its remedy, and the log contains no secret", async ({ box }) => {
  box.config('{\n"threads": nope }');
  box.write(join(box.agentDir, "sessions/--odd--/notes.jsonl"), "just some notes\n");
  box.extension("broken", "export default (");
  box.session((session) => session.turns(1), { cwd: "/gone" });
  const { code, stdout } = await box.attempt("doctor");
  expect(code).toBe(1);
  for (const named of [
    "config.json: line 2",
    "notes.jsonl: not a Pi session",
    "broken.ts did not load",
    "/gone no longer exists",
  ])
    expect(stdout).toContain(named);

  const secrets = [
    new URL(await box.tau("link")).hash.slice(1),
    JSON.parse(readFileSync(join(box.state, "host.json"), "utf8")).token,
  ];
  const log = readFileSync(join(box.state, "host.log"), "utf8");
  expect([log.includes("The host is listening"), secrets.some((secret) => log.includes(secret))]).toEqual([
    true,
    false,
  ]);
});

journey("a damaged store is set aside, the user is told, and no thread is lost", async ({ box, visit }) => {
  const id = await box.send("Before");
  await expect.poll(() => box.transcript(id)).toHaveLength(2);
  await box.tau("quit");
  await box.killAll();
  for (const part of ["", "-wal"])
    box.write(join(box.state, `store.sqlite${part}`), "not a database any more".repeat(100));
  expect(await box.attempt("threads")).toMatchObject({
    stdout: expect.stringContaining("Before"),
    stderr: expect.stringContaining("moved to"),
  });
  const tau = await visit(id);
  await tau.says("moved to");
  await tau.page.getByRole("button", { name: /Read.only/ }).waitFor();
  expect((await box.attempt("doctor")).stdout).toContain("store.sqlite.damaged-");
});
