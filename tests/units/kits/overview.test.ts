import { expect, test } from "vitest";
import { cardOf } from "../../../kits/overview/cards.ts";
import overviewHost from "../../../kits/overview/host.ts";
import { Store } from "../../../machines/client/store.ts";
import { ManualClock } from "../../support/manual-clock.ts";

const viewOf = (id, items = [], info = {}) => ({
  info: { id, cwd: "/p", status: "running", phase: "working", ...info },
  items,
  questions: [],
});
const reply = (text) => ({ kind: "assistant", text, streaming: true });

test("a card names the running tool or check, and shows nothing of an earlier turn", () => {
  const edit = { kind: "tool", action: "edit", status: "running", subject: "/p/src/a.ts", text: "" };
  const check = { status: "idle", phase: undefined, statuses: { check: { state: "running", label: "Check 2 of 10" } } };
  expect(cardOf(viewOf("a", [reply("Old"), { kind: "user" }, edit]))).toMatchObject({
    doing: "Editing",
    subject: "src/a.ts",
    said: undefined,
  });
  expect(cardOf(viewOf("a", [], check)).doing).toBe("Check 2 of 10");
});

test("the page is told if the threads cannot be listed, and its next attempt starts afresh", async () => {
  const lists = [];
  const watch = () => lists[lists.push(Object.assign(new Store({ status: "loading" }), { close() {} })) - 1];
  const peer = { watch, ask: () => Promise.reject(new Error("The database is locked.")) };
  const [{ value: actorAt }] = overviewHost({ peer, clock: new ManualClock(), signal: new AbortController().signal });
  const refusal = new Promise((ended) => actorAt("").feed.listen({ ended }));
  lists[0].set({ status: "ready" });
  expect(await refusal).toMatchObject({ message: "The database is locked." });
  actorAt("");
  expect(lists).toHaveLength(2);
});

test("50 streaming threads cause one small update a second, and none is followed once the page has left", async () => {
  const clock = new ManualClock();
  const rows = Array.from({ length: 50 }, (_, n) => viewOf(`t${n}`).info);
  const watches = new Map();
  const peer = {
    ask: async () => ({ rows }),
    watch({ path }) {
      const watch = Object.assign(new Store({ status: "loading" }), { close: () => watches.delete(path) });
      watches.set(path, watch);
      return watch;
    },
  };
  const [{ value: actorAt }] = overviewHost({ peer, clock, signal: new AbortController().signal, logged: () => {} });
  const updates = [];
  const leave = actorAt("").feed.listen({ published: (_, cards) => updates.push(cards) });
  watches.get("threads").set({ status: "ready" });
  await expect.poll(() => watches.size).toBe(51);
  const stream = (ticks) => {
    for (let tick = 0; tick < ticks; tick++) {
      const items = [reply(`${"Some words. ".repeat(1000)}${tick}`)];
      for (const { id } of rows) watches.get(`thread/${id}`)?.set({ status: "ready", state: viewOf(id, items) });
      clock.advance(50);
    }
  };

  stream(61);
  expect(updates.map((cards) => cards.length)).toEqual([50, 50, 50, 50]);
  expect(updates.at(-1)[0]).toMatchObject({ doing: "Writing a reply", said: expect.stringMatching(/^….* 60$/) });
  expect(JSON.stringify(updates.at(-1)).length).toBeLessThan(15_000);
  leave();
  stream(21);
  expect(watches.size).toBe(0);
});
