import { getEventListeners } from "node:events";
import { describe, expect, test } from "vitest";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { Relay } from "../../../transports/relay.ts";
import { outcomeOf, testLink, TOO_DEEP } from "../../support/frames.ts";

function relaying() {
  const told: unknown[] = [];
  const relay = new Relay({ demand: (wanted) => told.push(wanted), asked: () => told.push("asked") });
  const connect = () => {
    const wire = testLink((frame) => relay.receive(frame));
    relay.attach(wire.link);
    return wire;
  };
  const there = relay.at("notebook");
  const ask = (id: string, { signal } = new AbortController(), payload: unknown = id) =>
    outcomeOf(there.ask({ is: "ask", id, to: "machine/desk/notebook", type: "write", payload }, signal));
  const watch = (since?: { epoch: string; seq: number }) => {
    const [client, ends] = [testLink(), [] as string[]];
    const end = (error: unknown) => ends.push((error as Refusal).code);
    return { client, ends, stop: there.watch(client.link, { is: "watch", watch: 7, to: "", since }, end) };
  };
  return { relay, told, connect, there, ask, watch };
}
const asked = (id: string) => ({ is: "ask", id, to: "notebook", type: "write", payload: id });
const watching = (watch: number, seq?: number) => ({
  is: "watch",
  watch,
  to: "notebook",
  since: seq === undefined ? undefined : { epoch: "e", seq },
});
const snapshot = (watch: number) => ({ is: "snapshot", watch, at: { epoch: "e", seq: 1 }, state: "" });
const event = (watch: number, seq: number) => ({ is: "event", watch, seq, event: "" });

describe("relayed events", () => {
  test("a send is passed on while the remote host is connected, and dropped while it is not", async () => {
    const { there, connect } = relaying();
    const send = (payload: string) => there.send({ is: "send", to: "", type: "write", payload });
    send("dropped");
    const { sent } = connect();
    send("passed");
    expect(await sent()).toEqual([{ is: "send", to: "notebook", type: "write", payload: "passed" }]);
  });

  test("asks wait for the remote host and keep it in demand, and a repeat shares the first one's answer", async () => {
    const { told, connect, ask } = relaying();
    const abort = new AbortController();
    const answers = [ask("a", abort), ask("b")];
    const { sent, arrive, closings } = connect();
    answers.push(ask("a"), ask("c"));
    expect(await sent()).toEqual(["a", "b", "c"].map(asked));
    arrive({ is: "reply", id: "unknown" }, { is: "reply", id: "a", value: "A" }, { is: "reply", id: "c", value: "C" });
    await answers[0]!();
    expect(told).toEqual([true, "asked", "asked", "asked", "asked"]);
    arrive({ is: "refused", id: "b", code: "busy", message: "No." });
    expect(await Promise.all(answers.map((answer) => answer()))).toEqual(["A", "busy: No.", "A", "C"]);
    expect([told.slice(5), closings, getEventListeners(abort.signal, "abort")]).toEqual([[false], [], []]);
    expect(await connect().sent()).toEqual([]);
  });

  test("an ask is dropped only once every client that asked it has gone", async () => {
    const { connect, ask } = relaying();
    const gone = new AbortController();
    const answers = [ask("alone", gone), ask("shared", gone)];
    ask("shared");
    gone.abort(new Error("Gone."));
    for (const answer of [...answers, ask("late", gone)]) expect(await answer()).toBe("Error: Gone.");
    expect(await connect().sent()).toEqual([asked("shared")]);
  });

  test("at most 1,000 asks wait, and a repeat of one of them is not one more", async () => {
    const { ask } = relaying();
    for (let id = 0; id < 1000; id++) ask(`${id}`);
    expect([await ask("0")(), await ask("more")()]).toEqual([
      "pending",
      "busy: 1000 requests are waiting for that machine already.",
    ]);
  });

  test("an ask that no frame can carry is refused", async () => {
    const { connect, ask } = relaying();
    connect();
    expect(await ask("a", undefined, TOO_DEEP)()).toContain("nested deeper");
  });

  test("the relay's end refuses every ask and watch", async () => {
    const { relay, connect, ask, watch, there } = relaying();
    const { sent } = connect();
    const [answer, { ends }] = [ask("a"), watch()];
    await sent();
    relay.end(new Refusal("forbidden", "Revoked."));
    there.send({ is: "send", to: "", type: "write", payload: "" });
    expect([await answer(), ends, await sent()]).toEqual(["forbidden: Revoked.", ["forbidden"], []]);
  });
});

describe("relayed watches", () => {
  test("frames reach the client under its own number, and a new link resumes where the client got to", async () => {
    const { relay, connect, watch } = relaying();
    const { client } = watch();
    const first = connect();
    first.arrive(snapshot(0), event(0, 2), { is: "unwatch", watch: 0 });
    relay.detach();
    const second = connect();
    second.arrive(event(0, 3), { is: "ended", watch: 0, code: "busy", message: "" }, event(1, 3));
    expect([await first.sent(), await second.sent(), second.closings]).toEqual([[watching(0)], [watching(1, 2)], []]);
    expect(await client.sent()).toEqual([snapshot(7), event(7, 2), event(7, 3)]);
  });

  test("a watch is in demand until it stops, and the remote host is told once", async () => {
    const { told, connect, watch } = relaying();
    const { sent } = connect();
    const { stop } = watch({ epoch: "e", seq: 4 });
    stop();
    stop();
    watch();
    expect([await sent(), told]).toEqual([
      [watching(0, 4), { is: "unwatch", watch: 0 }, watching(1)],
      [true, false, true],
    ]);
  });

  test("a watch that the remote host ends, or whose frame the client's link refuses, ends for the client", () => {
    const { relay, connect, watch } = relaying();
    const { arrive } = connect();
    const [first, second] = [watch(), watch()];
    arrive({ is: "ended", watch: 0, code: "not-found", message: "" });
    relay.receive({ is: "event", watch: 1, seq: 1, event: TOO_DEEP });
    expect([first.ends, second.ends]).toEqual([["not-found"], ["invalid"]]);
  });

  test.each([
    ["waits", [watching(1, 1)]],
    ["stops", []],
    ["is resumed by a new link", []],
  ])("a slow client's watch is paused, and when it %s, draining sends %j", async (how, frames) => {
    const { connect, watch } = relaying();
    let remote = connect();
    const { client, stop } = watch();
    remote.arrive(snapshot(0));
    await client.sent();
    await client.congest();
    remote.arrive(event(0, 2));
    expect([await client.sent(), (await remote.sent()).at(-1)]).toEqual([[], { is: "unwatch", watch: 0 }]);
    if (how === "stops") stop();
    else if (how !== "waits") await (remote = connect()).sent();
    client.drain();
    expect(await remote.sent()).toEqual(frames);
  });
});
