import { type Command, Option } from "commander";
import { ACCESS_NAMES, describeOrigin, expiryOf } from "../../machines/client/link/device-labels.ts";
import { readOnce } from "../../machines/client/link/watching.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import {
  connections,
  type Device,
  IDLE_DAYS,
  type IdleDays,
  type PairingRequest,
} from "../../machines/protocol/connections.ts";
import type { Preset } from "../../machines/protocol/frames.ts";
import { spaced } from "../../machines/protocol/pairing-digits.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { formatTime, print, printJson, printTable, tell } from "./output.ts";

interface TermFlags {
  access?: "full" | "read-only";
  expires?: string;
  json?: boolean;
}

function termsIn({ access, expires }: TermFlags): { access?: Preset; idleDays?: IdleDays } {
  return {
    access: access && (access === "full" ? "write" : "read"),
    idleDays: expires === "never" ? null : IDLE_DAYS.find((days) => String(days) === expires),
  };
}

function onlyMatch<Found>(found: Found[], what: string, given: string): Found {
  const [first, second] = found;
  if (first === undefined)
    throw new Refusal("not-found", `There is no ${what} ${given}. Run \`tau pair list\` to see them all.`);
  if (second)
    throw new Refusal("invalid", `${given} matches more than one ${what}. Use its id from \`tau pair list\`.`);
  return first;
}

async function requestNamed(peer: Peer, words: string[]): Promise<PairingRequest> {
  const given = words.join("").replaceAll(/\s/g, "");
  const { requests } = await readOnce(peer, connections);
  return onlyMatch(
    requests.filter(({ id, digits }) => given === id || given === digits),
    "waiting request",
    given,
  );
}

async function deviceNamed(peer: Peer, given: string): Promise<Device> {
  const { devices } = await readOnce(peer, connections);
  // A device chooses its own name, and could choose another's id.
  return (
    devices.find(({ id }) => id === given) ??
    onlyMatch(
      devices.filter(({ name }) => name === given),
      "device",
      given,
    )
  );
}

async function list(peer: Peer, { json }: TermFlags): Promise<void> {
  const { requests, devices, open } = await readOnce(peer, connections);
  if (json) return printJson({ requests, devices, open });
  if (requests.length + devices.length === 0) return tell("No device is paired or waiting. `tau pair` makes a link.");
  const deviceCells = (device: Device): string[] => {
    const connection = open.find((candidate) => candidate.device === device.id);
    const expiry = expiryOf(device);
    const seen = connection ? `connected from ${describeOrigin(connection)}` : `last seen ${formatTime(device.usedAt)}`;
    const ends = expiry === undefined ? "never expires" : `expires after ${device.idleDays} days unused`;
    return [device.id, ACCESS_NAMES[device.access], seen, ends, device.name];
  };
  printTable([
    ...requests.map((request) => [
      request.id,
      "Waiting",
      `from ${describeOrigin(request)}`,
      `digits ${spaced(request.digits)}`,
      request.name,
    ]),
    ...devices.map(deviceCells),
  ]);
}

export function addPairCommands(program: Command, reach: () => Promise<Peer>): void {
  const access = new Option("--access <preset>", "what the device may do").choices(["full", "read-only"]);
  const expires = new Option("--expires <days>", "days without use until its access expires").choices([
    ...IDLE_DAYS.map(String),
    "never",
  ]);
  const digits = ["<digits...>", "the six digits that the device shows, or the request's id"] as const;
  const device = ["<device>", "its id or its name"] as const;
  const pair = program.command("pair").description("pair a phone or another device, and list or revoke paired devices");
  pair
    .command("link", { isDefault: true })
    .description("print a pairing link; on a terminal, wait for the device and ask. `tau pair` alone does the same")
    .addOption(access)
    .addOption(expires)
    .option("--json", "print { id, code, expiresAt, links: [{ label, url, local }] }, and do not wait")
    .action(async (flags: TermFlags) => {
      const peer = await reach();
      const terms = termsIn(flags);
      const invitation = await peer.ask(connections, "invite", terms);
      if (flags.json) return printJson(invitation);
      await (await import("./pair-on-terminal.ts")).offer(peer, invitation, terms.access);
    });
  pair
    .command("list")
    .description("list the waiting requests, the paired devices and the signed-in browsers")
    .option("--json", "print { requests, devices, open }")
    .action(async (flags: TermFlags) => list(await reach(), flags));
  pair
    .command("allow")
    .description("allow a waiting request")
    .argument(...digits)
    .addOption(access)
    .addOption(expires)
    .option("--json", "print the device")
    .action(async (words: string[], flags: TermFlags) => {
      const peer = await reach();
      const { id } = await requestNamed(peer, words);
      const allowed = await peer.ask(connections, "allow", { request: id, ...termsIn(flags) });
      if (flags.json) printJson(allowed);
      else print(`${allowed.name} is paired as ${ACCESS_NAMES[allowed.access]}. Its id is ${allowed.id}.`);
    });
  pair
    .command("deny")
    .description("deny a waiting request")
    .argument(...digits)
    .action(async (words: string[]) => {
      const peer = await reach();
      const { id, name } = await requestNamed(peer, words);
      await peer.ask(connections, "deny", { request: id });
      print(`${name} is denied.`);
    });
  pair
    .command("set")
    .description("change a device's name, access or expiry")
    .argument(...device)
    .option("--name <name>", "the device's new name")
    .addOption(access)
    .addOption(expires)
    .action(async (given: string, flags: TermFlags & { name?: string }) => {
      if (Object.keys(flags).length === 0) throw new Refusal("invalid", "Give --name, --access or --expires.");
      const peer = await reach();
      const { id } = await deviceNamed(peer, given);
      await peer.ask(connections, "change", { device: id, name: flags.name, ...termsIn(flags) });
    });
  pair
    .command("revoke")
    .description("revoke a device's access or sign out a browser, immediately")
    .argument("[device]", device[1])
    .option("--all", "every device, browser and unused pairing link")
    .action(async (given: string | undefined, { all = false }) => {
      if (all === (given !== undefined)) throw new Refusal("invalid", "Name one device, or give --all.");
      const peer = await reach();
      if (given === undefined) return print(`Revoked: ${await peer.ask(connections, "revoke-others", {})}.`);
      const { id, name } = await deviceNamed(peer, given);
      await peer.ask(connections, "revoke", { device: id });
      print(`${name} is revoked.`);
    });
  pair
    .command("rotate-token")
    .description("replace the command line's token, and close the connections that use the old one")
    .action(async () => {
      await (await reach()).ask(connections, "rotate-token", {});
      print("The token has been replaced.");
    });
}
