import { getEventListeners } from "node:events";
import { describe, expect, test } from "vitest";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { Requester } from "../../../transports/requester.ts";
import { notebook } from "../../contracts/notebook.ts";
import { outcomeOf, testLink, TOO_DEEP } from "../../support/frames.ts";

function attached() {
  const peer = new Requester();
  const relink = () => {
    const wire = testLink((frame) => peer.receive(frame));
    peer.attach(wire.link);
    return wire;
  };
  const echo = (id: string, signal?: AbortSignal) => outcomeOf(peer.ask(notebook, "echo", { text: id }, id, signal));
  return { peer, relink, echo, ...relink() };
}
const ask = (id: string) => ({ is: "ask", id, to: "notebook", type: "echo", payload: { text: id } });

describe("asking", () => {
  test("each ask gets its own answer, which must fit the protocol", async () => {
    const { echo, arrive, sent, closings } = attached();
    const answers = ["a", "b", "c", "d"].map((id) => echo(id));
    expect(await sent()).toEqual(["a", "b", "c", "d"].map(ask));
    arrive(
      { is: "reply", id: "unknown", value: "" },
      { is: "refused", id: "unknown", code: "busy", message: "" },
      { is: "refused", id: "b", code: "busy", message: "Not now." },
      { is: "reply", id: "a", value: "A" },
      { is: "reply", id: "c", value: 1 },
    );
    expect([await Promise.all(answers.map((answer) => answer())), closings]).toEqual([
      ["A", "busy: Not now.", expect.stringMatching(/^invalid: Invalid reply/), "pending"],
      [],
    ]);
  });

  test("the next link gets the open asks again, but no answered ask and no send", async () => {
    const { peer, echo, arrive, relink, sent } = attached();
    peer.send(notebook, "write", { text: "online" });
    const [answered] = [echo("a"), echo("b")];
    arrive({ is: "reply", id: "a", value: "" });
    await answered();
    peer.detach();
    peer.send(notebook, "write", { text: "offline" });
    const waiting = echo("c");
    const send = { is: "send", to: "notebook", type: "write", payload: { text: "online" } };
    expect([await sent(), await relink().sent()]).toEqual([[send, ask("a"), ask("b")], ["b", "c"].map(ask)]);
    expect(await waiting()).toBe("pending");
  });

  test("two asks with one id share the answer", async () => {
    const { echo, arrive } = attached();
    const [first, second] = [echo("a"), echo("a")];
    arrive({ is: "reply", id: "a", value: "A" });
    expect([await first(), await second()]).toEqual(["A", "A"]);
  });

  test("an aborted ask is not sent again, and its id can be used again at once", async () => {
    const { echo, relink } = attached();
    const abort = new AbortController();
    const given = [echo("a", abort.signal), echo("b", abort.signal)];
    abort.abort(new Error("Never mind."));
    const again = echo("b");
    given.push(echo("c", abort.signal));
    for (const answer of given) expect(await answer()).toBe("Error: Never mind.");
    expect([await again(), await relink().sent()]).toEqual(["pending", [ask("b")]]);
  });

  test("an answered ask leaves no listener on its signal", async () => {
    const { echo, arrive } = attached();
    const { signal } = new AbortController();
    const answer = echo("a", signal);
    arrive({ is: "reply", id: "a", value: "A" });
    expect([await answer(), getEventListeners(signal, "abort")]).toEqual(["A", []]);
  });

  test("an ask that no frame can carry is refused, and the link stays up", async () => {
    const { peer, closings } = attached();
    const answer = outcomeOf(peer.ask(notebook, "echo", { text: TOO_DEEP as never }));
    expect([await answer(), closings]).toEqual([expect.stringContaining("nested deeper"), []]);
  });

  test("refused asks are not sent again, even on a link that comes at once", async () => {
    const { peer, echo, relink } = attached();
    const answer = echo("a");
    peer.refuseAsks(new Refusal("forbidden", "Signed out."));
    expect([await relink().sent(), await answer()]).toEqual([[], "forbidden: Signed out."]);
  });

  test("after its end, every ask and watch is refused with the first reason, and nothing is sent", async () => {
    const { peer, echo, sent } = attached();
    const [open, watch] = [echo("a"), peer.watch(notebook)];
    await sent();
    peer.end("It is over.");
    peer.end("Another reason.");
    peer.send(notebook, "write", { text: "" });
    for (const answer of [open, echo("b")]) expect(await answer()).toBe("disconnected: It is over.");
    for (const { current } of [watch, peer.watch(notebook)])
      expect(current).toMatchObject({ status: "refused", refusal: { message: "It is over." } });
    expect(await sent()).toEqual([]);
  });
});

describe("watching", () => {
  const snapshot = (state: unknown, watch = 0) => ({ is: "snapshot", watch, at: { epoch: "e", seq: 5 }, state });
  const event = (seq: number, line: unknown) => ({ is: "event", watch: 0, seq, event: line });
  const ended = (code: string, watch = 0) => ({ is: "ended", watch, code, message: "Why." });
  const WATCH = { is: "watch", watch: 0, to: "notebook" };

  test("events are folded into the snapshot, and the next link is asked for what follows them", async () => {
    const { peer, arrive, relink, sent } = attached();
    const [watch, other] = [peer.watch(notebook), peer.watch(notebook)];
    const heard: unknown[] = [];
    const unsubscribe = watch.subscribe((line) => heard.push(line));
    watch.foldLocally("too early");
    arrive(snapshot(["a"]), event(6, "b"));
    unsubscribe();
    watch.foldLocally("local");
    expect([watch.current, other.current, heard]).toEqual([
      { status: "ready", state: ["a", "b", "local"] },
      { status: "loading" },
      [undefined, "b"],
    ]);
    expect(await sent()).toEqual([WATCH, { ...WATCH, watch: 1 }]);
    expect((await relink().sent())[0]).toEqual({ ...WATCH, since: { epoch: "e", seq: 6 } });
  });

  test.each([
    [[event(1, "a")], "Event 1 of notebook is out of order."],
    [[snapshot([]), event(7, "a")], "Event 7 of notebook is out of order."],
    [[snapshot([]), event(6, 1)], "Invalid event"],
    [[snapshot(1)], "Invalid snapshot"],
  ])("a frame that does not fit closes the link, and the next starts from a snapshot (%#)", async (frames, fault) => {
    const { peer, arrive, closings, relink } = attached();
    peer.watch(notebook);
    arrive(...frames);
    expect([closings[1], await relink().sent()]).toEqual([expect.stringContaining(fault), [WATCH]]);
  });

  test("a frame from a remote host that does not fit ends only its watch", async () => {
    const { peer, arrive, closings, sent } = attached();
    const watch = peer.watch({ ...notebook, path: "machine/desk/notebook" });
    arrive(event(1, "a"));
    expect(watch.current).toMatchObject({ status: "refused", refusal: { code: "invalid" } });
    expect([(await sent())[1], closings]).toEqual([{ is: "unwatch", watch: 0 }, []]);
  });

  test("a watch whose actor was replaced asks again by itself, and a refused one only when told to", async () => {
    const { peer, arrive, sent } = attached();
    const watch = peer.watch(notebook);
    arrive(snapshot([]), ended("disconnected"));
    watch.retry();
    expect([watch.current.status, await sent()]).toEqual(["ready", [WATCH, { ...WATCH, since: snapshot([]).at }]]);
    arrive(ended("not-found"));
    expect(watch.current).toMatchObject({ status: "refused", refusal: { code: "not-found", message: "Why." } });
    watch.retry();
    watch.close();
    watch.retry();
    expect(await sent()).toEqual([WATCH, { is: "unwatch", watch: 0 }]);
  });

  test("a closed watch says so once, ignores late frames and is not resumed", async () => {
    const { peer, arrive, sent, relink, closings } = attached();
    const [watch, offline] = [peer.watch(notebook), peer.watch(notebook)];
    await sent();
    watch.close();
    watch.close();
    arrive(snapshot([]), ended("disconnected"), ended("busy"), { is: "unwatch", watch: 1 });
    peer.detach();
    offline.close();
    const later = peer.watch(notebook);
    expect([watch, offline, later].map(({ current }) => current.status)).toEqual(["loading", "loading", "loading"]);
    expect([await sent(), closings]).toEqual([[{ is: "unwatch", watch: 0 }], []]);
    expect(await relink().sent()).toEqual([{ ...WATCH, watch: 2 }]);
  });

  test("an address without a feed, or one that no frame can carry, cannot be watched", () => {
    const { peer } = attached();
    expect(() => peer.watch({ path: "plain", protocol: { messages: {} } })).toThrow("plain has no feed");
    expect(peer.watch({ ...notebook, path: TOO_DEEP as never }).current.status).toBe("refused");
  });
});
