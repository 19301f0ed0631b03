import { expect } from "vitest";
import { terminalsOf } from "../../../kits/terminal/protocol.ts";
import { readOnce } from "../../../machines/client/link/watching.ts";
import { type Access, type Address, type Peer, permits, whyNot } from "../../../machines/protocol/actor.ts";
import { journey } from "../../support/journey.ts";
import { pairedPeer, peerWith, startRace } from "./devices.ts";

const MODULES = import.meta.glob<Record<string, unknown>>(
  ["../../../machines/protocol/*.ts", "../../../kits/*/*protocol.ts"],
  { eager: true },
);

const isAddress = (value: unknown): value is Address =>
  typeof value === "object" && value !== null && "path" in value && "protocol" in value;

/** Every exported address, and every one that an exported `…At`, `…Of` or `…To` makes of these names. */
function addressesWith(names: Record<string, string>): [string, Address][] {
  const made = (make: (name: string) => unknown, name: string) => {
    try {
      return make(name);
    } catch {
      return undefined;
    }
  };
  return Object.values(MODULES)
    .flatMap((exports) => Object.entries(exports))
    .flatMap(([exported, value]) =>
      typeof value === "function" && /(At|Of|To)$/.test(exported)
        ? Object.values(names).map((name) => made(value as () => unknown, name))
        : [value],
    )
    .filter(isAddress)
    .map((address) => [
      Object.values(names).reduce((path, name) => path.replace(`/${name}`, "/*"), address.path),
      address,
    ]);
}

const outcomeOf = (work: Promise<unknown>) =>
  work.then(
    () => "ran",
    ({ code, message }) => (code === "forbidden" ? message : code),
  );

/** No event's schema takes `null`, so one that passes the guard is refused as invalid, and nothing runs. */
const knock = (peer: Peer, address: Address, type: string) =>
  outcomeOf(type === "(feed)" ? readOnce(peer, address) : peer.ask(address, type, null));

journey("the host enforces the declared access of every event and feed of core and kits", async ({ box }) => {
  box.config({ extensions: { enabled: ["tau.computer-use"] } });
  const thread = await box.send("Hello");
  const devices = { read: await pairedPeer(box, "read-only"), write: await pairedPeer(box, "full") };
  const owner = peerWith(box);
  const race = await startRace(box);
  const terminal = await owner.ask(terminalsOf(thread), "open", { cwd: box.project });
  const unserved = new Set<string>();
  const served = new Set<string>();
  const needs: Record<Access, Set<string>> = { read: new Set(), write: new Set(), owner: new Set() };
  for (const [name, address] of addressesWith({ thread, race, terminal, runtime: "pi", project: box.project })) {
    const { messages, feed } = address.protocol;
    for (const [type, { access }] of Object.entries({ ...messages, ...(feed && { "(feed)": feed }) })) {
      const passed = type === "(feed)" ? "ran" : "invalid";
      // What only the host's own workers and kits can reach is there for no client.
      const isThere = (await knock(owner, address, type)) === passed;
      if (isThere) needs[access].add(`${name} ${type}`);
      (isThere ? served : unserved).add(name);
      for (const [granted, peer] of Object.entries(devices) as [Access, Peer][]) {
        const outcome = await knock(peer, address, type);
        const said = `${name} ${type} from a device with ${granted}`;
        if (isThere) expect.soft(outcome, said).toBe(whyNot(granted, access) ?? passed);
        else if (!permits(granted, access)) expect.soft(outcome, said).not.toBe(passed);
      }
    }
  }
  expect([...needs.write]).toEqual(
    expect.arrayContaining([
      "thread/* prompt",
      "settings/* set",
      "kit/tau.computer-use/screen/* take-over",
      "kit/tau.files read",
      "kit/tau.preview/* frame",
      "kit/tau.race/runs/* diff",
      "kit/tau.terminal/screen/* (feed)",
      "kit/tau.terminal/thread/* (feed)",
    ]),
  );
  // Before adding a line, check that it shows and causes nothing that docs/security.md keeps from such a device.
  const sections = { read: needs.read, owner: needs.owner, "not for clients": unserved.difference(served) };
  const listed = Object.entries(sections).flatMap(([title, lines]) => [`# ${title}`, ...[...lines].toSorted(), ""]);
  await expect(listed.join("\n")).toMatchFileSnapshot("reviewed-access.txt");
});
