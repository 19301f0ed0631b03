import { expect, test } from "vitest";
import { connect } from "../../../actors/client/connection.ts";
import { acceptClient } from "../../../actors/host/client-session.ts";
import { Database } from "../../../actors/host/store/database.ts";
import { migrate } from "../../../actors/host/store/migrations.ts";
import { Receipts } from "../../../actors/host/store/receipts.ts";
import { statusOf } from "../../../machines/client/link/connection.ts";
import type { Access } from "../../../machines/protocol/actor.ts";
import { memoryChannels } from "../../../transports/memory.ts";
import { createNotebook, notebook } from "../../contracts/notebook.ts";
import { flush, ManualClock } from "../../support/manual-clock.ts";

/** A host with a notebook, and clients whose links can be stalled and cut. */
function setUp() {
  const clock = new ManualClock();
  const book = createNotebook();
  const database = new Database(":memory:");
  migrate(database);
  const { once } = new Receipts(database, clock, console.error);

  async function join(access: Access | "none" = "owner") {
    const wire = { stalled: false, waiting: [] as (() => void)[], dials: 0, cut: () => {} };
    const dial = () => {
      const [near, far] = memoryChannels((deliver) =>
        wire.stalled ? wire.waiting.push(deliver) : queueMicrotask(deliver),
      );
      const link = acceptClient(far, {
        clock,
        once,
        directory: book.directory,
        authenticate: () => (access === "none" ? undefined : { device: "one", access }),
        closed: () => {},
      });
      wire.dials++;
      wire.cut = () => {
        Object.assign(wire, { stalled: false, waiting: [] });
        link.close();
      };
      return near;
    };
    const { peer, actor } = connect({ dial, clock, credential: () => ({ token: "t".repeat(32) }) });
    const watch = peer.watch(notebook);
    const heard: string[] = [];
    watch.subscribe((event) => heard.push(event?.slice(0, 10) ?? "snapshot"));
    await flush();
    return { peer, wire, watch, heard, status: () => statusOf(actor.getSnapshot()) };
  }

  async function pass(ms: number) {
    for (let passed = 0; passed < ms; passed += 100) {
      await flush();
      clock.advance(100);
    }
    await flush();
  }
  return { book, join, pass };
}

test("a watcher that reconnects gets only what it missed", async () => {
  const { book, join, pass } = setUp();
  const client = await join();
  client.wire.cut();
  book.write("missed");
  await pass(200);
  expect(client.heard).toEqual(["snapshot", "missed"]);
});

test("a watcher that missed too much gets a snapshot", async () => {
  const { book, join, pass } = setUp();
  const client = await join();
  client.wire.cut();
  for (let line = 0; line < 600; line++) book.write("missed");
  await pass(200);
  expect(client.heard).toEqual(["snapshot", "snapshot"]);
  expect(client.watch.current).toEqual({ status: "ready", state: book.lines });
});

test("a command whose answer was lost runs once, and is answered as it was the first time", async () => {
  const { book, join, pass } = setUp();
  const client = await join();
  client.wire.stalled = true;
  const answer = client.peer.ask(notebook, "write", { text: "once" });
  await flush();
  client.wire.waiting.shift()!();
  await flush();
  book.write("meanwhile");
  client.wire.cut();
  await pass(200);
  expect(await answer).toBe(1);
  expect(book.lines).toEqual(["once", "meanwhile"]);
});

test("a slow watcher falls back to a snapshot and blocks no other watcher", async () => {
  const { book, join } = setUp();
  const [slow, quick] = [await join(), await join()];
  slow.wire.stalled = true;
  for (let line = 0; line < 100; line++) {
    book.write("x".repeat(100_000));
    await flush();
  }
  expect(quick.heard).toHaveLength(101);
  expect(slow.wire.waiting.length).toBeLessThan(13);

  slow.wire.stalled = false;
  for (const deliver of slow.wire.waiting) deliver();
  await flush();
  expect(slow.heard.at(-1)).toBe("snapshot");
  expect(slow.watch.current).toEqual(quick.watch.current);
});

test("a client is sent only what it watches", async () => {
  const { book, join } = setUp();
  const client = await join();
  client.watch.close();
  await flush();
  client.wire.stalled = true;
  book.write("unwatched");
  await flush();
  expect(client.wire.waiting).toEqual([]);
});

test("each event requires the access that it declares", async () => {
  const { book, join } = setUp();
  const [reader, writer] = [await join("read"), await join("write")];
  await expect(reader.peer.ask(notebook, "write", { text: "no" })).rejects.toThrow("This device has read-only access.");
  await expect(writer.peer.ask(notebook, "wait", {})).rejects.toThrow("Only the owner");
  await writer.peer.ask(notebook, "write", { text: "yes" });
  expect(book.lines).toEqual(["yes"]);
});

test("a client without a credential receives nothing and does not reconnect", async () => {
  const { join, pass } = setUp();
  const stranger = await join("none");
  await pass(10_000);
  expect([stranger.status(), stranger.heard, stranger.wire.dials]).toEqual(["signed-out", [], 1]);
});

test("heartbeats keep a quiet link up, and detect a dead one", async () => {
  const { join, pass } = setUp();
  const client = await join();
  await pass(120_000);
  expect([client.status(), client.wire.dials]).toEqual(["online", 1]);
  client.wire.stalled = true;
  await pass(51_000);
  expect(client.status()).toBe("offline");
});

test("many watchers get a feed in batches: the first event at once, all in order, and before any later reply", async () => {
  const { book, join, pass } = setUp();
  const crowd = await Promise.all(Array.from({ length: 20 }, () => join()));
  const [asker, other] = [crowd[0]!, crowd[1]!];
  // Under a number of another width than the others' watches.
  for (let count = 0; count < 200; count++) other.peer.watch(notebook).close();
  const second = other.peer.watch(notebook);
  await flush();
  for (const text of ["one", "two", "three"]) {
    book.write(text);
    await flush();
  }
  expect(other.heard).toEqual(["snapshot", "one"]);

  await asker.peer.ask(notebook, "write", { text: "four" });
  expect(asker.heard).toEqual(["snapshot", "one", "two", "three", "four"]);
  await pass(50);
  for (const { heard } of crowd) expect(heard).toEqual(asker.heard);
  expect(second.current).toEqual({ status: "ready", state: book.lines });

  // A lone event waits for others to share its write, but not for long.
  book.write("alone");
  await pass(100);
  expect(other.heard.at(-1)).toBe("four");
  await pass(150);
  expect(other.heard.at(-1)).toBe("alone");

  for (const { watch } of crowd.slice(2)) watch.close();
  await flush();
  for (const text of ["five", "six"]) {
    book.write(text);
    await flush();
    expect(other.heard.at(-1)).toBe(text);
  }
});
