import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as settle } from "node:timers/promises";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as z from "zod/mini";
import { readRemoteHosts, writeRemoteHosts } from "../../../actors/host/remote-hosts/saved.ts";
import { sshArguments } from "../../../actors/host/remote-hosts/ssh.ts";
import { Receipts } from "../../../actors/host/store/receipts.ts";
import type { DeviceStorage } from "../../../machines/client/device/device-storage.ts";
import { everyStorage, storageOn } from "../../../machines/client/device/storage-by-host.ts";
import { type Access, command, type FeedShape } from "../../../machines/protocol/actor.ts";
import { peerOn, splitRelayed } from "../../../machines/protocol/remote-hosts.ts";
import { Feed } from "../../../transports/feed.ts";
import { Link } from "../../../transports/link.ts";
import { memoryChannels } from "../../../transports/memory.ts";
import { Relay } from "../../../transports/relay.ts";
import { Requester } from "../../../transports/requester.ts";
import { Responder, type ResponderOptions } from "../../../transports/responder.ts";
import { serve } from "../../../transports/served.ts";
import { ManualClock } from "../../support/manual-clock.ts";
import { memoryStore } from "../../support/memory-store.ts";
import { scratchFolder } from "../../support/scratch.ts";

const lines: FeedShape<string[], string> = {
  access: "read",
  state: z.array(z.string()),
  event: z.string(),
  fold: (all, line) => [...all, line],
};
const log = { path: "log", protocol: { feed: lines, messages: { add: command("write", { line: z.string() }) } } };

/** A link whose packets move only when told to, and are lost in a cut. */
function wire(asker: Requester | Relay, options: ResponderOptions) {
  const underWay: (() => void)[] = [];
  const [near, far] = memoryChannels((deliver) => underWay.push(deliver));
  const link = new Link(near, { received: (frame) => asker.receive(frame), closed: () => {} });
  const responder: Responder = new Responder(
    new Link(far, { received: (frame) => responder.receive(frame), closed: () => {} }),
    options,
  );
  asker.attach(link);
  return {
    link,
    move: () => underWay.splice(0).forEach((deliver) => deliver()),
    cut: () => (asker.detach(), responder.close()),
  };
}

function twoHosts() {
  const written: string[] = [];
  const feed = new Feed<string[], string>(() => [...written]);
  const add = (line: string) => (written.push(line), feed.publish(line));
  const { once } = new Receipts(memoryStore().database, new ManualClock(), console.error);
  const there: ResponderOptions = {
    directory: () => serve(log.protocol, { add: ({ line }) => add(line) }, feed),
    access: "write",
    once,
  };
  const demand: boolean[] = [];
  const relay = new Relay({ demand: (wanted) => demand.push(wanted), asked: () => {} });
  const here = (access: Access = "owner"): ResponderOptions => ({
    directory: (path) => ({ protocol: { messages: {} }, handlers: {}, relayed: relay.at(splitRelayed(path)!.path) }),
    access,
  });
  const client = new Requester();
  return { written, add, there, here, relay, demand, client, peer: peerOn(client, "desk") };
}

async function moveAll(...wires: { move: () => void }[]) {
  for (let round = 0; round < 6; round++) {
    await settle();
    for (const { move } of wires) move();
  }
  await settle();
}

describe("the relay", () => {
  test("with disconnects on either side, each command runs once and a watcher sees each event once", async () => {
    const steps = fc.array(fc.constantFrom("ask", "near", "near", "far", "far", "cut near", "cut far"), {
      maxLength: 50,
      size: "max",
    });
    await fc.assert(
      fc.asyncProperty(steps, async (script) => {
        const { written, there, here, relay, client, peer } = twoHosts();
        let [near, far] = [wire(client, here()), wire(relay, there)];
        const watch = peer.watch(log);
        const heard: (string | undefined)[] = [];
        await moveAll(near, far);
        watch.subscribe((line) => heard.push(line));
        const asked: Promise<void>[] = [];
        for (const step of script) {
          if (step === "ask") asked.push(peer.ask(log, "add", { line: String(asked.length) }));
          else if (step === "cut near") near = (near.cut(), wire(client, here()));
          else if (step === "cut far") far = (far.cut(), wire(relay, there));
          else (step === "near" ? near : far).move();
          await settle();
        }
        await moveAll(near, far);
        await Promise.all(asked);
        expect(written).toEqual(asked.map((_, index) => String(index)));
        expect(heard).toEqual(written);
      }),
      { seed: 10, numRuns: 150 },
    );
  });

  test("when a client disconnects, its requests to an unreachable remote host are dropped, and the host stops dialling", async () => {
    const { written, there, here, relay, demand, client, peer } = twoHosts();
    const near = wire(client, here());
    void peer.ask(log, "add", { line: "too late" });
    peer.watch(log);
    await moveAll(near);
    near.cut();
    await settle();
    await moveAll(wire(relay, there));
    expect({ written, demand }).toEqual({ written: [], demand: [true, false] });
  });

  test("a client that stops reading is sent nothing more, blocks no other client, and catches up later", async () => {
    const { written, add, there, here, relay, client, peer } = twoHosts();
    const other = new Requester();
    const [slow, quick, far] = [wire(client, here()), wire(other, here()), wire(relay, there)];
    const [behind, ahead] = [peer.watch(log), peerOn(other, "desk").watch(log)];
    await moveAll(slow, quick, far);
    for (let count = 0; count < 10; count++) {
      add(String(count).repeat(400_000));
      await moveAll(quick, far);
    }
    expect(ahead.current).toEqual({ status: "ready", state: written });
    slow.move();
    expect(behind.current).toEqual({ status: "ready", state: written.slice(0, 3) });
    for (let turn = 0; turn < 4; turn++) await moveAll(slow, quick, far);
    expect(behind.current).toEqual(ahead.current);
  });

  test("an event that fails its schema ends its watch, but not the link to the local host", async () => {
    const { add, there, here, relay, client, peer } = twoHosts();
    const wires = [wire(client, here()), wire(relay, there)];
    const watch = peer.watch(log);
    await moveAll(...wires);
    add(7 as never);
    const asked = peer.ask(log, "add", { line: "still here" });
    await moveAll(...wires);
    await asked;
    expect(watch.current).toMatchObject({ status: "refused", refusal: { code: "invalid" } });
  });

  test("only an owner's messages are relayed", async () => {
    const { written, there, here, relay, demand, client, peer } = twoHosts();
    const wires = [wire(client, here("write")), wire(relay, there)];
    const watch = peer.watch(log);
    peer.send(log, "add", { line: "sent" });
    const asked = peer.ask(log, "add", { line: "asked" }).catch((error: unknown) => error);
    await moveAll(...wires);
    expect(await asked).toMatchObject({ code: "forbidden" });
    expect({ written, demand, status: watch.current.status }).toEqual({ written: [], demand: [], status: "refused" });
  });
});

describe("an SSH target", () => {
  const argumentsFor = (target: string) =>
    sshArguments({ kind: "ssh", target, tau: "tau" }, "pipe").filter((word) => !word.startsWith("-o"));

  test.each([
    ["ssh://desk", ["--", "desk"]],
    ["ssh://me@corp.example@build_01.lan:2222/", ["-l", "me@corp.example", "-p", "2222", "--", "build_01.lan"]],
    ["ssh://[fd00::1]:22", ["-p", "22", "--", "fd00::1"]],
  ])("%s is passed to ssh as separate arguments", (target, parts) =>
    expect(argumentsFor(target)).toEqual([...parts, "tau machine pipe"]),
  );

  test.each([
    "",
    "-v",
    "-l@desk",
    "me@-v",
    "desk name",
    "desk;x",
    "$(x)",
    "`x`@desk",
    "desk%0a",
    "desk\n",
    "me:secret@desk",
    "desk:0",
    "desk:70000",
    "desk/path",
  ])("%j is refused", (rest) => expect(() => argumentsFor(`ssh://${rest}`)).toThrow("not of the form ssh://"));
});

test("the list of remote hosts is read as an editor saves it, and damage to it is reported", () => {
  const path = join(scratchFolder(), "machines.json");
  const saved = [{ id: "a", name: "Büro", route: { kind: "ssh", target: "ssh://a" }, owner: "token" } as const];
  expect(readRemoteHosts(path)).toEqual([]);
  writeRemoteHosts(path, saved);
  writeFileSync(path, `\uFEFF${readFileSync(path, "utf8").replaceAll("\n", "\r\n")}\r\n`);
  expect(readRemoteHosts(path)).toEqual(saved);
  writeFileSync(path, '{ "version": 1, "machines": [{ "id": "a" }] }');
  expect(() => readRemoteHosts(path)).toThrow(/machines\.json cannot be read: .*machines\.0\.name/);
  writeFileSync(path, '{ "version": 1, "machines": [] }'.padEnd(2 ** 20 + 1));
  expect(() => readRemoteHosts(path)).toThrow("at most 1 MB");
});

test("each remote host has its own browser storage, and only the device's preferences are shared", () => {
  const kept = new Map([["tau.token", "secret"]]);
  const device: DeviceStorage = {
    keys: () => [...kept.keys()],
    get: (key) => kept.get(key) ?? null,
    set: (key, value) => kept.set(key, value!),
    onChange: () => {},
  };
  for (const machine of [undefined, "a", "ab"]) storageOn(device, machine).set("tau.draft.1", machine ?? "home");
  storageOn(device, "a").set("tau.preference.theme", "dark");
  expect(everyStorage(device).map((storage) => storage.get("tau.draft.1"))).toEqual(["home", "a", "ab"]);
  expect(storageOn(device, "ab").keys()).toEqual(["tau.draft.1", "tau.preference.theme"]);
  expect(device.get("tau.preference.theme")).toBe("dark");
});
