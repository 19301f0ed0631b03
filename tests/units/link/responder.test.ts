import { describe, expect, test } from "vitest";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { Feed } from "../../../transports/feed.ts";
import { memoryChannels } from "../../../transports/memory.ts";
import { pair } from "../../../transports/pair.ts";
import { RedactedFeed } from "../../../transports/redacted-feed.ts";
import { Responder, type ResponderOptions } from "../../../transports/responder.ts";
import { nobodyAt, only, type Served } from "../../../transports/served.ts";
import { createNotebook, notebook } from "../../contracts/notebook.ts";
import { outcomeOf, testLink, TOO_DEEP } from "../../support/frames.ts";
import { flush, ManualClock } from "../../support/manual-clock.ts";

function serving(options: Partial<ResponderOptions> = {}) {
  const book = createNotebook();
  const failures: string[] = [];
  const wire = testLink((frame) => responder.receive(frame));
  const failed = (error: unknown, to: string) => failures.push(`${to}: ${(error as Error).message}`);
  const responder: Responder = new Responder(wire.link, {
    directory: book.directory,
    access: "owner",
    failed,
    ...options,
  });
  return { ...wire, book, failures, responder };
}
const actor = (parts: Partial<Served>) => () => ({ protocol: notebook.protocol, handlers: {}, ...parts });
const ask = (id: string, type = "write", to = "notebook") => ({ is: "ask", id, to, type, payload: { text: id } });
const send = (text: string, type = "write") => ({ is: "send", to: "notebook", type, payload: { text } });
const watch = (number = 0, since?: object) => ({ is: "watch", watch: number, to: "notebook", since });
const fail = (message: string) => () => Promise.reject(new Error(message));

describe("events", () => {
  test("an ask is answered and a send is not, and the handler learns the id and the caller", async () => {
    const caller = { device: "phone", access: "write" } as const;
    const envelopes: unknown[] = [];
    const directory = actor({ handlers: { write: (_, envelope) => envelopes.push(envelope) } });
    const { arrive, sent } = serving({ directory, caller });
    arrive(ask("a"), send("b"), { is: "ping" });
    expect(await sent()).toEqual([{ is: "reply", id: "a", value: 1 }]);
    expect(envelopes).toEqual([
      { id: "a", caller },
      { id: expect.any(String), caller },
    ]);
  });

  test.each([
    [ask("a", "write", "nobody"), "not-found", 'There is no actor at "nobody".'],
    [ask("a", "toString"), "invalid", 'notebook takes no event "toString".'],
    [{ ...ask("a", "echo"), payload: {} }, "invalid", expect.stringContaining("Invalid echo (text)")],
    [ask("a", "write"), "forbidden", "This device has read-only access."],
  ])("a refusal goes to the asker and not to the log (%#)", async (frame, code, message) => {
    const { arrive, sent, failures, book } = serving({ access: "read" });
    arrive(frame);
    expect([await sent(), failures, book.lines]).toEqual([[{ is: "refused", id: "a", code, message }], [], []]);
  });

  test.each([true, false])("a handler's failure and a refused send are reported (log: %s)", async (logs) => {
    const directory = actor({ handlers: { write: fail("Oops.") } });
    const { arrive, sent, failures } = serving({ directory, ...(!logs && { failed: undefined }) });
    arrive(ask("a"), send("b", "unknown"));
    expect(await sent()).toEqual([{ is: "refused", id: "a", code: "failed", message: "Oops." }]);
    expect(failures.toSorted()).toEqual(
      logs ? ["notebook: Oops.", 'notebook: notebook takes no event "unknown".'] : [],
    );
  });

  test("only commands are checked for repeats", async () => {
    const { arrive, sent } = serving({ once: async (id) => `the first answer to ${id}` });
    arrive(ask("a", "write"), ask("b", "echo"));
    const answers = (await sent()).map(({ value }): string => value);
    expect(answers.toSorted()).toEqual(["b", "the first answer to a"]);
  });

  test("events wait in order behind a slow lookup of their address, which is made again afterwards", async () => {
    const book = createNotebook();
    const slow = Promise.withResolvers<Served>();
    let lookups = 0;
    const { arrive } = serving({ directory: (path) => (lookups++ === 0 ? slow.promise : book.directory(path)) });
    arrive(ask("a"), send("b"), ask("c"));
    await flush();
    expect(book.lines).toEqual([]);
    slow.resolve(book.directory("notebook"));
    await flush();
    arrive(send("d"));
    expect([book.lines, lookups]).toEqual([["a", "b", "c", "d"], 2]);
  });

  test.each(["owner", "write"] as const)("only an owner reaches a remote host's actor (%s)", async (access) => {
    const seen: string[] = [];
    const relayed: Served["relayed"] = {
      send: ({ is }) => void seen.push(is),
      ask: async (_, gone) =>
        gone.addEventListener("abort", () => seen.push(`${gone.reason.code}: ${gone.reason.message}`)),
      watch: () => () => seen.push("unwatch"),
    };
    const { arrive, sent, responder } = serving({ directory: actor({ relayed }), access });
    arrive(send("a"), ask("b"), watch());
    const answers = (await sent()).map(({ is, code }) => code ?? is);
    responder.close();
    expect([answers, seen]).toEqual(
      access === "owner"
        ? [["reply"], ["send", "disconnected: The asker has gone.", "unwatch"]]
        : [["forbidden", "forbidden"], []],
    );
  });
});

describe("watches", () => {
  function watched(options: Partial<ResponderOptions> = {}, feed = new Feed<unknown, unknown>(() => "state")) {
    const served = serving({ directory: actor({ feed }), ...options });
    const brief = async () => (await served.sent()).map(({ is, event, code }) => event ?? code ?? is);
    return { ...served, feed, brief };
  }

  test("a watcher gets a snapshot and numbered events, and one that comes back gets only the gap", async () => {
    const { feed, arrive, sent } = watched();
    feed.publish("a");
    const at = feed.position;
    arrive(watch(1));
    for (const line of "bc") feed.publish(line);
    const events = (number: number) =>
      ["b", "c"].map((event, index) => ({ is: "event", watch: number, seq: index + 2, event }));
    arrive(watch(300, at));
    expect(await sent()).toEqual([{ is: "snapshot", watch: 1, at, state: "state" }, ...events(1), ...events(300)]);
  });

  test.each(["unwatch", "close", "watch again"])("%s ends a watch", async (how) => {
    const { feed, arrive, brief, responder } = watched();
    arrive(watch(), { is: "ended", watch: 0, code: "busy", message: "" });
    expect(feed.watched).toBe(true);
    if (how === "close") responder.close();
    else arrive(how === "unwatch" ? { is: "unwatch", watch: 0 } : { ...watch(), since: feed.position });
    feed.publish("a");
    const goesOn = how === "watch again";
    expect([await brief(), feed.watched]).toEqual([goesOn ? ["snapshot", "a"] : ["snapshot"], goesOn]);
  });

  test("a watch that is closed during its lookup never starts", async () => {
    const feed = new Feed(() => "state");
    const { arrive, brief, closings } = watched({ directory: async () => actor({ feed })() });
    arrive(watch(), { is: "unwatch", watch: 0 });
    expect([await brief(), feed.watched, closings]).toEqual([[], false, []]);
  });

  test.each<[Partial<Served>, string, string]>([
    [{}, "invalid", "notebook cannot be watched."],
    [{ protocol: { messages: {} }, feed: new Feed(() => "") }, "invalid", "notebook cannot be watched."],
    [
      { protocol: { messages: {}, feed: { ...notebook.protocol.feed, access: "write" } }, feed: new Feed(() => "") },
      "forbidden",
      "This device has read-only access.",
    ],
  ])("a watch is refused without a feed or without access (%#)", async (parts, code, message) => {
    const { arrive, sent } = serving({ directory: actor(parts), access: "read" });
    arrive(watch());
    expect(await sent()).toEqual([{ is: "ended", watch: 0, code, message }]);
  });

  test("a link holds 1,000 watches, and one that has ended makes room", async () => {
    const { responder, sent } = serving({
      directory: (path) => (path === "gone" ? nobodyAt(path) : new Promise(() => {})),
    });
    responder.receive({ is: "watch", watch: -1, to: "gone" });
    await sent();
    for (let number = 0; number <= 1000; number++) responder.receive(watch(number) as never);
    const message = "A link holds at most 1000 watches.";
    expect(await sent()).toEqual([{ is: "ended", watch: 1000, code: "busy", message }]);
  });

  test("a watch ends with its feed, or with an event that no frame can carry", async () => {
    const { feed, arrive, brief } = watched();
    arrive(watch(0));
    feed.publish(TOO_DEEP);
    expect([await brief(), feed.watched]).toEqual([["snapshot", "invalid"], false]);
    arrive(watch(1));
    feed.end(new Refusal("not-found", "Deleted."));
    expect(await brief()).toEqual(["snapshot", "not-found"]);
  });

  test.each([
    ["read", "redacted"],
    ["write", "secret"],
  ] as const)("a device with %s access sees the %s state", async (access, seen) => {
    const feed = new RedactedFeed<unknown>(
      () => "secret",
      () => "redacted",
    );
    const { arrive, sent } = watched({ caller: { device: "phone", access } }, feed);
    expect(feed.watched).toBe(false);
    arrive(watch());
    feed.publish("secret");
    expect([(await sent()).map(({ state, event }) => state ?? event), feed.watched]).toEqual([[seen, seen], true]);
  });

  describe("on a congested link", () => {
    async function behind(snapshot: () => unknown = () => "state") {
      const wire = watched({}, new Feed(snapshot));
      wire.arrive(watch());
      await wire.sent();
      await wire.congest();
      for (const line of "ab") wire.feed.publish(line);
      return wire;
    }

    test("events are skipped, and one snapshot follows once the link has drained", async () => {
      const { feed, drain, brief } = await behind();
      expect(await brief()).toEqual([]);
      drain();
      feed.publish("c");
      expect(await brief()).toEqual(["snapshot", "c"]);
    });

    test("a watch that was closed meanwhile gets nothing", async () => {
      const { arrive, drain, brief, closings } = await behind();
      arrive({ is: "unwatch", watch: 0 });
      drain();
      expect([await brief(), closings]).toEqual([[], []]);
    });

    test("a snapshot that no frame can carry ends the watch", async () => {
      const states = ["state", TOO_DEEP];
      const { drain, brief } = await behind(() => states.shift());
      drain();
      expect(await brief()).toEqual(["invalid"]);
    });
  });

  describe("of many clients", () => {
    async function crowd(size: number) {
      const [clock, feed] = [new ManualClock(), new Feed<unknown, unknown>(() => "state")];
      const [kit, ...clients] = Array.from({ length: size + 1 }, (_, index) =>
        watched({ clock: index > 0 ? clock : undefined }, feed),
      );
      for (const { arrive } of [kit!, ...clients]) arrive(watch());
      await Promise.all([kit!, ...clients].map(({ sent }) => sent()));
      const publish = async (...lines: string[]) => {
        for (const line of lines) feed.publish(line);
        await flush();
      };
      const after = (ms: number) => (clock.advance(ms), clients[0]!.brief());
      return { clock, kit: kit!, clients, publish, after };
    }

    test.each([
      [4, ["a", "b"]],
      [5, ["a"]],
    ])("%i clients get %j at once, and a kit always gets everything", async (size, lines) => {
      const { kit, publish, after } = await crowd(size);
      await publish("a");
      await publish("b");
      expect([await after(0), await kit.brief()]).toEqual([lines, ["a", "b"]]);
    });

    test.each([
      [10, 1, 20],
      [20, 2, 40],
      [20, 1, 200],
      [60, 6, 100],
    ])("%i clients get %i later events after %i ms", async (size, events, ms) => {
      const { publish, after } = await crowd(size);
      await publish("first");
      await after(0);
      await publish(...Array<string>(events).fill("later"));
      expect([await after(ms - 1), await after(1)]).toEqual([[], Array(events).fill("later")]);
    });

    test("the rounds end when the feed is quiet, and the next event leaves at once", async () => {
      const { clock, publish, after } = await crowd(5);
      await publish("a");
      await after(1000);
      expect(clock.timers.size).toBe(0);
      await publish("b");
      expect(await after(0)).toEqual(["b"]);
    });

    test.each([
      ["leaves", ["a", "b"]],
      ["falls behind", ["a", "b"]],
      ["falls behind and leaves", ["a", "b"]],
      ["stays while the kit leaves", ["a"]],
    ])("when the fifth client %s, the others get %j at once", async (how, lines) => {
      const { kit, clients, publish, after } = await crowd(5);
      const fifth = clients[4]!;
      if (how.startsWith("falls")) await fifth.congest();
      await publish("a");
      if (how.endsWith("leaves")) (how.includes("kit") ? kit : fifth).responder.close();
      if (how.endsWith("and leaves")) fifth.drain();
      await publish("b");
      expect(await after(0)).toEqual(lines);
    });
  });
});

describe("a feed", () => {
  /** How many of the events a watcher can have missed and still get the gap. */
  function kept(events: unknown[], replayLength?: number): number {
    const feed = new Feed(() => null, replayLength);
    const positions = events.map((event) => [feed.position, feed.publish(event)][0]!);
    return positions.filter((position) => feed.since(position)).length;
  }

  test("keeps 512 events or a megabyte, counting text and bytes wherever they are", () => {
    expect([kept(Array(600).fill(null)), kept([1, 2, 3], 2), kept([1], 0)]).toEqual([512, 2, 0]);
    const quarter = 256 * 1024 - 16;
    const events = ["x".repeat(quarter), new Uint8Array(quarter), { a: ["x".repeat(quarter - 48)], b: 1 }];
    expect(events.map((event) => kept(Array(6).fill(event)))).toEqual([4, 4, 4]);
    expect(kept(Array(6).fill({ a: ["x".repeat(quarter - 47)], b: 1 }))).toBe(3);
  });

  test("has no gap for a position of another feed, or one ahead of its own", () => {
    const feed = new Feed(() => null);
    const { position } = feed;
    const others = [new Feed(() => null).position, { ...position, seq: 1 }];
    expect([position, ...others].map((since) => feed.since(since))).toEqual([[], undefined, undefined]);
  });

  test("forgets its listeners when it ends", () => {
    const feed = new Feed(() => null);
    feed.listen({ published() {}, ended() {} });
    feed.end(new Refusal("disconnected", ""));
    expect(feed.watched).toBe(false);
  });
});

describe("a pair of processes", () => {
  function paired() {
    const [near, far] = memoryChannels();
    const [book, faults] = [createNotebook(), [] as unknown[]];
    const closed = (fault?: string) => faults.push(fault);
    const worker = pair(near, { directory: only(notebook, { echo: () => "host" } as never), closed });
    const host = pair(far, { directory: book.directory, closed() {} });
    return { far, book, faults, worker, host };
  }

  test("each can ask the other, as its owner", async () => {
    const { worker, host } = paired();
    const answers = [
      worker.ask(notebook, "wait", {}),
      host.ask(notebook, "echo", { text: "" }),
      host.ask({ ...notebook, path: "other" }, "echo", { text: "" }),
    ].map(outcomeOf);
    expect(await Promise.all(answers.map((answer) => answer()))).toEqual([
      "pending",
      "host",
      expect.stringMatching(/^not-found/),
    ]);
  });

  test.each([
    [undefined, "The worker has ended."],
    [Uint8Array.of(0xc1), "The message uses a msgpack extension."],
  ])("when the link ends, open asks are refused and watches let go (%#)", async (packet, reason) => {
    const { far, book, faults, worker } = paired();
    const answer = outcomeOf(worker.ask(notebook, "wait", {}));
    worker.watch(notebook);
    await flush();
    if (packet) far.send(packet, () => {});
    else far.close();
    expect([await answer(), faults]).toEqual([`disconnected: ${reason}`, [packet && reason]]);
    expect((book.directory("notebook") as Served).feed!.watched).toBe(false);
  });
});
