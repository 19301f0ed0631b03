import { expect, test } from "vitest";
import type { SessionListener } from "../../../actors/host/runtime.ts";
import { flush } from "../../support/manual-clock.ts";
import { type HostParts, notice, threadHost } from "../../support/thread-host.ts";

/** A thread whose session a terminal can take. */
async function shared(parts: HostParts = {}) {
  const listeners = new Set<(thread: string) => void>();
  const got: string[] = [];
  const terminal = { open: false, working: false, finished: false, broken: false, listener: undefined as unknown };
  const session = {
    prepare: async () => {},
    run: ({ id }: { id: string }) => got.push(`run ${id}`),
    rename: async (title: string) => got.push(`rename ${title}`),
    kill: async () => {},
  };
  const owner = Object.assign(terminal, {
    launch: (listener: SessionListener) => (got.push("join"), (terminal.listener = listener), session),
  });
  const sharing = {
    owner() {
      if (terminal.broken) throw new Error("No claims.");
      return terminal.open ? owner : undefined;
    },
    working: () => [],
    finishedSince: () => terminal.finished,
    subscribe: (changed: (thread: string) => void) => (listeners.add(changed), () => listeners.delete(changed)),
  };
  const host = await threadHost({ ...parts, runtime: { sharing } });
  await host.pass(0);
  const change = (state: Partial<typeof terminal>, thread = "t") => {
    Object.assign(terminal, state);
    for (const changed of listeners) changed(thread);
    return flush();
  };
  return { host, terminal, got, change };
}

test("a terminal is followed only while it works, and its turn counts as the user's", async () => {
  const { host, terminal, got, change } = await shared({ thread: { parent: "top" } });
  await change({ open: true });
  await change({ working: true }, "another thread");
  expect(got).toEqual([]);
  await change({});
  (terminal.listener as SessionListener).report({ type: "turn-started", turn: "typed" });
  await flush();
  expect([got, host.view.info.status, host.logged]).toEqual([["join"], "running", []]);
  expect(host.told("child-turn-started")).toMatchObject([{ prompted: true }]);
});

test("a terminal that is at work already when its thread loads is followed", async () => {
  const { host, terminal, got } = await shared();
  await host.restart(() => Object.assign(terminal, { open: true, working: true }));
  await host.pass(0);
  expect(got).toEqual(["join"]);
});

test("a prompt runs in the terminal, once the turn hooks have answered", async () => {
  const begun = Promise.withResolvers<void>();
  const { host, got, change } = await shared({ kits: { beginTurn: () => begun.promise } });
  await change({ open: true });
  await host.prompt("A");
  expect(got).toEqual(["join"]);
  begun.resolve();
  await flush();
  expect([got, host.sessions]).toEqual([["join", "run A"], []]);
});

test("the terminal writes a new title, and its tools cannot be restricted", async () => {
  const { host, got, change } = await shared();
  await change({ open: true });
  await host.ask("rename", { title: "New" });
  expect([got, host.done()]).toEqual([["join", "rename New"], []]);
  expect([await host.ask("set-access", { access: "full" }), await host.ask("set-access", { access: "ask" })]).toEqual([
    undefined,
    "busy: The session is open in a terminal, where Tau cannot restrict its tools.",
  ]);
});

test.each(["while the host runs", "before a restart"])(
  "a held prompt that the terminal stores %s leaves the queue",
  async (when) => {
    const { host, change } = await shared();
    await host.prompt("A");
    await host.end("A", { kind: "interrupted" });
    await host.prompt("B");
    if (when === "before a restart") await host.end("B", { kind: "interrupted" });
    host.journals.get("t")!.push(notice("A"));
    await (when === "before a restart" ? host.restart() : change({}));
    expect(host.queue()).toEqual([when === "before a restart" ? "B held" : "B sent"]);
  },
);

test.each([
  [{ open: true }, "stopped", []],
  [{ finished: true }, "stopped", []],
  [{}, "interrupted", ["mend 0"]],
])("after a restart, with the terminal %j, the open turn counts as %s", async (state, kind, done) => {
  const { host, terminal } = await shared();
  await host.run("A");
  await host.restart(() => Object.assign(terminal, state));
  expect([host.view.info.outcome?.kind, host.done()]).toEqual([kind, done]);
});

test.each(["had not begun", "has lost its session file"])(
  "after a restart, a turn that %s is interrupted",
  async (how) => {
    const { host, terminal } = await shared(
      how === "had not begun" ? { session: { prepare: () => new Promise(() => {}) } } : {},
    );
    await host.prompt("A");
    await host.restart(() => ((terminal.finished = true), how === "had not begun" || host.journals.delete("t")));
    expect(host.view.info.outcome?.kind).toBe("interrupted");
  },
);

test("opening the session in a terminal interrupts Tau's own turn", async () => {
  const { host, change } = await shared();
  await host.run("A");
  await change({ open: true });
  expect([host.done()[0], host.view.info.outcome?.kind]).toEqual(["kill", "interrupted"]);
});

test("a failure to read who owns the session is logged", async () => {
  const { host, change } = await shared();
  await change({ broken: true });
  expect(host.logged).toEqual(["Thread t could not follow its session's owner: No claims."]);
});
