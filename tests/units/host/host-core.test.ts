import { expect, onTestFinished, test } from "vitest";
import type { SessionListener } from "../../../actors/host/runtime.ts";
import type { Owner } from "../../../actors/host/sharing.ts";
import { hostDirectory } from "../../../actors/main/host-directory.ts";
import type { ObservedEvent } from "../../../machines/protocol/kit-part.ts";
import { Session } from "../../simulation/runtime.ts";
import { SimulatedWorld } from "../../simulation/world.ts";
import { flush } from "../../support/manual-clock.ts";
import { Random } from "../../support/random.ts";

/** A host with a sub-agent's thread at rest, whose session `terminal.owner` can take. */
function hosted() {
  const world = new SimulatedWorld(new Random(1));
  const { agent, kitsFor } = world;
  const runtimeFor = agent.runtimeFor.bind(agent);
  const terminal: { owner?: Owner } = {};
  const heard: ObservedEvent[] = [];
  const sharing = { owner: () => terminal.owner, working: () => [], finishedSince: () => false };
  const models = { fingerprint: async () => "", list: async () => ({ models: [{ key: "some/model" }] }) as never };
  agent.runtimeFor = (life) => ({ ...runtimeFor(life), models, sharing: { ...sharing, subscribe: () => () => {} } });
  world.kitsFor = (life) => ({ ...kitsFor(life), notifyObservers: (observed) => void heard.push(observed) });
  world.startHost();
  onTestFinished(() => world.crash());
  const { core, life } = world.host!;
  const ask = async (path: string, type: string, payload: object, device = "host") => {
    const served = core.directory(path) as Awaited<ReturnType<typeof core.directory>>;
    return served.handlers[type]!(payload as never, { id: crypto.randomUUID(), caller: { device, access: "write" } });
  };
  const journal = agent.runtimeFor(life).journal.create({ id: "child", cwd: "/" });
  world.database.run(
    "INSERT INTO threads (id, runtime, journal, cwd, title, updated_at, parent) VALUES ('child', 'pi', ?, '/', 'Old', 1, 'top')",
    journal,
  );
  return { world, core, life, ask, terminal, heard };
}

test.each([
  ["threads", "start", { id: "new", cwd: "/" }],
  ["thread/child", "prompt", { model: "some/model" }],
])("a prompt in transit to %s is refused once its device is revoked", async (path, type, payload) => {
  const { world, core, ask } = hosted();
  const accepting = ask(path, type, { ...payload, text: "Late" }, "phone");
  core.deviceRevoked("phone");
  await expect(accepting).rejects.toThrow("revoked");
  expect(world.prompts()).toEqual([]);
});

const done = (sender: string | null, kind = "completed") => [sender, "done", JSON.stringify({ kind })];
test.each([
  ["had the last word", [done("host"), done("phone")], true],
  ["had the last word but for a kit's", [done("phone"), done(null)], true],
  ["had the last word but for one taken back", [done("phone"), done("host", "withdrawn")], true],
  ["was followed by the owner", [done("phone"), done("host")], false],
  ["has only a held prompt", [done("host"), ["phone", "held", null]], false],
])("a revoke stops only the device's own work in an idle thread where the device %s", (_, prompts, ends) => {
  const { world, core, heard } = hosted();
  const sql = "INSERT INTO prompts VALUES (?, 'child', 0, ?, NULL, ?, 0, ?)";
  for (const [sender, state, fate] of prompts) world.database.run(sql, crypto.randomUUID(), state, fate, sender);
  world.database.run("UPDATE threads SET resume_at_reset = 1");
  core.deviceRevoked("phone");
  expect(heard.some(({ type }) => type === "stop-asked")).toBe(ends);
  const waits = world.database.all("SELECT id FROM threads WHERE resume_at_reset").length > 0;
  expect(waits).toBe(!ends && prompts.every(([, state]) => state === "done"));
});

test.each([
  ["resume", {}, 2],
  ["send-now", { prompt: "kept" }, 1],
])("work that a device starts by %s is held once the device is revoked", async (type, payload, count) => {
  const { world, core, ask } = hosted();
  world.database.run(`INSERT INTO prompts VALUES ('kept', 'child', 0, 'held', '{"text":"Later"}', NULL, 0, 'host')`);
  world.database.run("UPDATE threads SET unfinished = 1");
  await ask("thread/child", type, payload, "phone");
  core.deviceRevoked("phone");
  expect(
    core.loaded
      .get("child")!
      .ledger.queue()
      .map(({ state }) => state),
  ).toEqual(Array(count).fill("held"));
});

test("a kit that is still starting does not serve a device that was revoked in the meantime", async () => {
  const { core } = hosted();
  const starting = Promise.withResolvers<object>();
  const directory = hostDirectory({
    core,
    kits: { actorAt: () => starting.promise },
    actors: { subscribe() {} },
  } as never);
  const reaching = directory("kit/tau.terminal/thread/child", { device: "phone", access: "write" });
  core.deviceRevoked("phone");
  starting.resolve({});
  await expect(reaching).rejects.toThrow("revoked");
});

test("a thread whose session file has vanished says so, and keeps its title", async () => {
  const { world, core, ask } = hosted();
  world.agent.journals.clear();
  const gone = /The session file \S+ is missing\. Restore it/;
  for (const type of ["rename", "history", "find", "tool-output", "image"])
    await expect(ask("thread/child", type, { title: "New" })).rejects.toThrow(gone);
  const { items, info } = core.loaded.get("child")!.viewer.view;
  expect([items[0]?.text, info.title]).toEqual([expect.stringMatching(gone), "Old"]);
});

test("a turn typed in a terminal counts as the user's, so an earlier stop of the sub-agent does not end it", async () => {
  const { world, core, life, terminal, heard } = hosted();
  let listener: SessionListener | undefined;
  terminal.owner = { working: true, launch: (given) => new Session(world.agent, life, (listener = given)) };
  core.loaded.load("child").backend.lookForOwner();
  await flush();
  world.agent.calm = true;
  for (let step = 0; step < 30; step++, await flush()) for (const session of world.agent.sessions) session.step();
  listener!.report({ type: "turn-started", turn: "typed" });
  await flush();
  expect(heard).toContainEqual({ type: "child-turn-started", thread: "child", prompted: true });
});

test("a prompt starts even if its thread is unloaded while its model is being checked", async () => {
  const { core, ask } = hosted();
  const accepting = ask("thread/child", "prompt", { text: "Go", model: "some/model" });
  core.loaded.remove("child", "Too many threads are loaded.");
  await accepting;
  expect(core.loaded.get("child")?.viewer.view.info.phase).toBe("starting");
});

test.each([false, true])(
  "a recalled prompt is refused, even one that is being checked (full disk: %s)",
  async (full) => {
    const { world, core, ask } = hosted();
    const served = await core.directory("thread/child");
    const accepting = served.handlers.prompt!({ text: "Late", model: "some/model" }, { id: "late" });
    world.diskFull = full;
    const recalling = ask("threads", "recall", { thread: "child", prompt: "late", reason: "It was refused." });
    world.diskFull = false;
    await expect(accepting).rejects.toThrow("It was refused.");
    expect([await recalling, world.prompts()]).toEqual(["recalled", []]);
  },
);

test("a prompt queued earlier cannot raise the access level that the user sets afterwards", async () => {
  const { core, ask } = hosted();
  for (const access of ["full", "read-only"]) await ask("thread/child", "prompt", { text: "Go", access });
  await ask("thread/child", "set-access", { access: "ask" });
  expect(
    core.loaded
      .get("child")!
      .ledger.queue()
      .map(({ access }) => access),
  ).toEqual([undefined, "read-only"]);
});
