import { expect, onTestFinished, test } from "vitest";
import type { SessionListener } from "../../actors/host/runtime.ts";
import type { Owner } from "../../actors/host/sharing.ts";
import type { ThreadHappening } from "../../machines/protocol/kit-part.ts";
import { Session } from "../simulation/runtime.ts";
import { SimulatedWorld } from "../simulation/world.ts";
import { flush } from "../support/manual-clock.ts";
import { Random } from "../support/random.ts";

/** A host with a sub-agent's thread at rest, whose session `terminal.owner` can take. */
function hosted() {
  const world = new SimulatedWorld(new Random(1));
  const { agent, kitsFor } = world;
  const runtimeFor = agent.runtimeFor.bind(agent);
  const terminal: { owner?: Owner } = {};
  const heard: ThreadHappening[] = [];
  const sharing = { owner: () => terminal.owner, working: () => [], finishedSince: () => false };
  const models = { fingerprint: async () => "", list: async () => ({ models: [{ key: "some/model" }] }) as never };
  agent.runtimeFor = (life) => ({ ...runtimeFor(life), models, sharing: { ...sharing, subscribe: () => () => {} } });
  world.kitsFor = (life) => ({ ...kitsFor(life), happened: (happening) => void heard.push(happening) });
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
])("a prompt on its way to %s is refused once its device is revoked", async (path, type, payload) => {
  const { world, core, ask } = hosted();
  const accepting = ask(path, type, { ...payload, text: "Late" }, "phone");
  core.deviceRevoked("phone");
  await expect(accepting).rejects.toThrow("revoked");
  expect(world.prompts()).toEqual([]);
});

test("a thread whose session file has vanished says so, and keeps its title", async () => {
  const { world, core, ask } = hosted();
  world.agent.journals.clear();
  const gone = /The session file \S+ is gone\. Put it back/;
  for (const type of ["rename", "history", "find", "tool-output", "image"])
    await expect(ask("thread/child", type, { title: "New" })).rejects.toThrow(gone);
  const { items, info } = core.loaded.get("child")!.viewer.view;
  expect([items[0]?.text, info.title]).toEqual([expect.stringMatching(gone), "Old"]);
});

test("a turn in a terminal is the user's, so that no earlier stop of a sub-agent ends it", async () => {
  const { world, core, life, terminal, heard } = hosted();
  let listener: SessionListener | undefined;
  terminal.owner = { working: true, launch: (given) => new Session(world.agent, life, (listener = given)) };
  core.loaded.load("child").backend.followOwner();
  await flush();
  world.agent.calm = true;
  for (let step = 0; step < 30; step++, await flush()) for (const session of world.agent.sessions) session.step();
  listener!.report({ type: "turn-started", turn: "typed" });
  await flush();
  expect(heard).toContainEqual({ type: "child-turn-started", thread: "child", prompted: true });
});
