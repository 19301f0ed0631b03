import { afterEach, expect, test, vi } from "vitest";
import { Recalls } from "../../actors/host/recalls.ts";
import { Ledger } from "../../actors/host/store/ledger.ts";
import { Drafts } from "../../machines/client/composer/drafts.ts";
import { deliveryMachine } from "../../machines/client/outbox/delivery.ts";
import type { OutboxItem } from "../../machines/client/outbox/outbox.ts";
import { OutboxRecords } from "../../machines/client/outbox/records.ts";
import { Requester } from "../../transports/requester.ts";
import { simulateClients } from "./clients/simulate.ts";
import type { Counts } from "./simulate.ts";

afterEach(() => void vi.restoreAllMocks());

test("over 120 seeds of tabs, disconnects and revokes, each screen shows what really happens to a prompt", async () => {
  const counts: Counts = new Map();
  for (let seed = 1; seed <= 120; seed++) await simulateClients(seed, counts);

  // A run in which nothing happens would pass too.
  const faults = ["open a tab", "close a tab", "reload", "cut", "stall a link", "silent network", "revoke", "restart"];
  const userActions = ["steer", "stop", "resume", "send now", "take back", "send again", "change an answer"];
  const seen = ["shown as not sent", "order checked", "answer delivered"];
  expect([...faults, ...userActions, ...seen].filter((kind) => (counts.get(kind) ?? 0) < 5)).toEqual([]);
});

test("two tabs, one of them offline, agree on whether a draft has become a thread", async () => {
  await expect(simulateClients(19_873)).resolves.toBeUndefined();
});

/** Puts a wrong method in place of the right one, which it is given. */
function replace(prototype: any, name: string, wrong: (this: any, right: any, ...args: any[]) => unknown): void {
  const right = prototype[name];
  vi.spyOn(prototype, name).mockImplementation(function (this: unknown, ...args: unknown[]) {
    return wrong.call(this, right.bind(this), ...args);
  });
}

const storing = (change: (item: OutboxItem) => object) => () =>
  replace(OutboxRecords.prototype, "put", (put, item) => put({ ...item, ...change(item) }));

test.each<[string, () => unknown, RegExp]>([
  [
    "the host forgets a recall",
    () => replace(Recalls.prototype, "check", () => {}),
    /shown as not sent|ran twice|taken back/,
  ],
  ["an item is stored without its device", storing(() => ({ device: undefined })), /its device was revoked/],
  [
    "a prompt loses its mode",
    storing(({ content }) => ({ content: { ...content, mode: undefined } })),
    /the composer showed/,
  ],
  [
    "the newest item is sent first",
    () => replace(OutboxRecords.prototype, "sorted", (sorted) => sorted().toReversed()),
    /overtook/,
  ],
  [
    "a tab does not read the others' items",
    () => replace(OutboxRecords.prototype, "read", () => false),
    /does not list|was lost/,
  ],
  [
    "a late prompt is not marked",
    () => {
      // A machine is built once for each config object, so the fault needs a new one.
      const config: any = { ...deliveryMachine.config };
      vi.spyOn(deliveryMachine, "config", "get").mockReturnValue(config);
      vi.spyOn(config.states.open.states.time.states.late, "entry", "get").mockReturnValue([]);
    },
    /looks delivered/,
  ],
  [
    "an answer is put on a link that has not proved to work",
    () =>
      replace(Requester.prototype, "ask", async (ask, to, type, ...rest) =>
        type === "rows" ? [] : ask(to, type, ...rest),
      ),
    /changed offline/,
  ],
  [
    "the host runs its queue from the back",
    () =>
      replace(Ledger.prototype, "nextPrompt", function () {
        return this.queue().findLast(({ state }: { state: string }) => state === "waiting");
      }),
    /overtook/,
  ],
  [
    "a tab gives up the draft that another has left",
    () => replace(Drafts.prototype, "wasStarted", () => true),
    /not there/,
  ],
])("the simulation fails if %s", async (_, plant, objection) => {
  plant();
  let found: string | undefined;
  for (let seed = 1; seed <= 1000 && !objection.test(found ?? ""); seed++)
    await simulateClients(seed).catch((error: Error) => (found = error.message));
  expect(found).toMatch(objection);
});
