import { expect, test } from "vitest";
import { Drafts } from "../../../machines/client/composer/drafts.ts";
import { storageOn } from "../../../machines/client/device/storage-by-host.ts";
import { OutboxRecords } from "../../../machines/client/outbox/records.ts";
import { checkNewHost, listNearby, nearbyHostIn, savedAs } from "../../../machines/mobile/hosts.ts";
import { unsentFor } from "../../../machines/mobile/unsent.ts";
import { SharedStorage } from "../../support/shared-storage.ts";

const [PIN, OTHER_PIN] = ["a".repeat(43), "b".repeat(43)];
const LAN = { url: "https://192.168.1.5:7470", ca: false };
const PROXY = { url: "https://desk.example", ca: true };
const DESK = { id: "desk", name: "Desk", token: "t", route: { kind: "direct", places: [LAN, PROXY], pin: PIN } };
const record = (txt = {}, rest = {}) => ({
  port: 7470,
  ipv4Addresses: ["127.0.0.1", "192.168.1.9"],
  txtRecord: { id: "desk", name: "Desk", pin: PIN, ...txt },
  ...rest,
});

test.each([
  ["no key", record({ pin: undefined })],
  ["an id that would reach into another host's storage", record({ id: "desk.tau" })],
  ["an address that is not one", record({}, { ipv4Addresses: ["example.com/"] })],
  ["only a loopback address", record({}, { ipv4Addresses: ["127.0.0.1"] })],
  ["no port", record({}, { port: -1 })],
])("a Bonjour record with %s is not listed", (_, service) => {
  expect(nearbyHostIn(service)).toBeUndefined();
});

test("a record with another key neither hides a saved host nor adds an address to it", () => {
  const [real, forged] = [nearbyHostIn(record()), nearbyHostIn(record({ pin: OTHER_PIN }))];
  expect(listNearby([real, real, forged])).toEqual([real, forged]);
  expect(savedAs([DESK], forged)).toBeUndefined();
  const moved = savedAs([DESK], real);
  expect(moved.route.places).toEqual([LAN, PROXY, { url: "https://192.168.1.9:7470", ca: false }]);
  expect(savedAs([moved], real)).toEqual(moved);
});

test("a saved host is replaced only by one that has shown its key, or that is behind its known proxy", () => {
  const replaceAt = (place, pin) => () => checkNewHost([DESK], "desk", { kind: "direct", places: [place], pin });
  expect(replaceAt({ url: "https://10.0.0.1", ca: false }, PIN)).not.toThrow();
  expect(replaceAt(PROXY, PIN)).not.toThrow();
  expect(replaceAt(LAN, OTHER_PIN)).toThrow("remove Desk first");
  expect(replaceAt({ url: "https://stranger.example", ca: true }, PIN)).toThrow("remove Desk first");
  expect(() => checkNewHost([], "a.b", DESK.route)).toThrow("id of that host");
});

test("what is unsent for a host has its prompts in order and its drafts, and nothing of another host", () => {
  const device = new SharedStorage().open();
  const queue = (hostId, text, at, rest = {}) =>
    new OutboxRecords(storageOn(device, hostId)).put({ id: text, thread: "t", at, content: { text }, ...rest });
  queue("desk", "second", 2);
  queue("desk", "first", 1);
  queue("desk", "taken back", 3, { cancelled: true });
  queue("desk-2", "elsewhere", 1);
  const drafts = new Drafts(storageOn(device, "desk"));
  drafts.change("t", { text: "half a thought" });
  drafts.change("new", { fresh: { at: 1 } });
  expect(unsentFor(device, "desk")).toEqual({ prompts: ["first", "second"], drafts: ["half a thought"] });
  expect(unsentFor(device, "desk-2")).toEqual({ prompts: ["elsewhere"], drafts: [] });
});
