import { expect, onTestFinished, test } from "vitest";
import { CommandGuard } from "../../../actors/client/command-guard.ts";
import { connect } from "../../../actors/client/connection.ts";
import { acceptClient } from "../../../actors/host/client-session.ts";
import { Receipts } from "../../../actors/host/store/receipts.ts";
import { peerOn } from "../../../machines/protocol/remote-hosts.ts";
import { threadAt, threadProtocol } from "../../../machines/protocol/thread.ts";
import { threads } from "../../../machines/protocol/threads.ts";
import { memoryChannels } from "../../../transports/memory.ts";
import { serve } from "../../../transports/served.ts";
import { flush, ManualClock } from "../../support/manual-clock.ts";
import { memoryStore } from "../../support/memory-store.ts";

const thread = threadAt("t");

/** A page and a host. A stalled link keeps its packets, and delivers them all when it recovers. */
async function linked() {
  const clock = new ManualClock();
  const ran: string[] = [];
  const held: (() => void)[] = [];
  const state = { stalled: false, machineIsUp: true, dials: 0, stop: (): unknown => undefined };
  const { once } = new Receipts(memoryStore().database, new ManualClock(), console.error);
  const machineIsBack = Promise.withResolvers<void>();
  const actorAt = (path: string) =>
    path.endsWith("threads")
      ? serve(threads.protocol, { rows: () => [] } as never)
      : serve(threadProtocol, {
          stop: () => (ran.push("stop"), state.stop()),
          prompt: () => void ran.push("prompt"),
        } as never);
  const dial = () => {
    state.dials++;
    const [near, far] = memoryChannels((deliver) => (state.stalled ? held.push(deliver) : queueMicrotask(deliver)));
    acceptClient(far, {
      clock,
      authenticate: () => ({ device: "page", access: "owner" }),
      directory: (path) =>
        path.startsWith("machine/") && !state.machineIsUp
          ? machineIsBack.promise.then(() => actorAt(path))
          : actorAt(path),
      once,
      closed() {},
    });
    return near;
  };
  const connection = connect({ dial, clock, credential: () => ({ token: "x".repeat(32) }) });
  onTestFinished(() => void connection.actor.stop());
  const pass = async (seconds: number) => {
    for (let step = 0; step <= seconds * 10; step++) {
      await flush();
      clock.advance(100);
    }
    await flush();
  };
  const recover = () => {
    Object.assign(state, { stalled: false, machineIsUp: true });
    machineIsBack.resolve();
    for (const deliver of held.splice(0)) deliver();
    return pass(15);
  };
  await flush();
  return { guard: new CommandGuard(connection, clock), ran, state, pass, recover };
}

const outcomeOf = (asked: Promise<unknown>) => asked.then(() => "done", String);

test("a command on a stalled link is shown as pending, then fails and never runs", async () => {
  const { guard, ran, state, pass, recover } = await linked();
  state.stalled = true;
  const outcome = outcomeOf(guard.peer.ask(thread, "stop", {}));
  await pass(2);
  expect(guard.waiting.current).toBe(1);
  await pass(4);
  expect(await outcome).toContain("There is no connection to Tau, so this was not done.");
  await recover();
  expect([ran, guard.waiting.current]).toEqual([[], 0]);
});

test("a command for a machine that is down fails and never runs", async () => {
  const { guard, ran, state, pass, recover } = await linked();
  state.machineIsUp = false;
  const outcome = outcomeOf(peerOn(guard.peer, "other").ask(thread, "stop", {}));
  await pass(6);
  expect(await outcome).toContain("There is no connection to that machine");
  await recover();
  expect(ran).toEqual([]);
});

test("a command whose link dies after the round trip stays pending, and runs once", async () => {
  const { guard, ran, state, pass, recover } = await linked();
  const outcome = outcomeOf(
    guard.run(undefined, () => {
      state.stalled = true;
      return guard.peer.ask(thread, "prompt", { text: "Hello" });
    }),
  );
  await pass(120);
  expect(ran).toEqual([]);
  expect(guard.waiting.current).toBeGreaterThan(0);
  await recover();
  expect([await outcome, ran, guard.waiting.current]).toEqual(["done", ["prompt"], 0]);
});

test("a slow command on a working link is not shown as waiting for the host", async () => {
  const { guard, ran, state, pass } = await linked();
  const ended = Promise.withResolvers<void>();
  state.stop = () => ended.promise;
  const seen: number[] = [];
  guard.waiting.subscribe(() => seen.push(guard.waiting.current));
  const outcome = outcomeOf(guard.peer.ask(thread, "stop", {}));
  await pass(30);
  ended.resolve();
  expect([await outcome, ran, seen]).toEqual(["done", ["stop"], []]);
});

test("a prompt does not overtake the command that came before it", async () => {
  const { guard, ran } = await linked();
  await Promise.all([guard.peer.ask(thread, "stop", {}), guard.peer.ask(thread, "prompt", { text: "Instead" })]);
  expect(ran).toEqual(["stop", "prompt"]);
});

test("a command does not close a link that is busy with an upload", async () => {
  const { guard, state, pass } = await linked();
  guard.isUploading = () => true;
  state.stalled = true;
  const outcome = outcomeOf(guard.peer.ask(thread, "stop", {}));
  await pass(6);
  expect([await outcome, state.dials]).toEqual([expect.stringContaining("busy with an upload"), 1]);
});
