import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { readOnce } from "../../machines/client/link/watching.ts";
import { claimsOf, FULL_TRUST } from "../../machines/kit/permissions.ts";
import { afterSwitch, switchKeyOf } from "../../machines/kit/switch.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import { host } from "../../machines/protocol/host.ts";
import { type KitInfo, type KitList, kits } from "../../machines/protocol/kits.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { resolveSetting, settingsOf } from "../../machines/protocol/settings.ts";
import { isWithin } from "../system/folders.ts";
import type { CliContext } from "./context.ts";
import { confirmOnTerminal } from "./input.ts";
import { createKit } from "./kit-template.ts";
import { print, printJson, printTable, tell } from "./output.ts";

async function listKits(peer: Peer): Promise<KitList> {
  await peer.ask(kits, "look", { project: process.cwd() });
  const { kits: all, unusable } = await readOnce(peer, kits);
  const isHere = ({ project }: KitInfo): boolean => project === undefined || isWithin(process.cwd(), project);
  return { kits: all.filter(isHere), unusable };
}

async function entryNamed(peer: Peer, id: string): Promise<KitInfo | KitList["unusable"][number]> {
  const { kits: usable, unusable } = await listKits(peer);
  const found = usable.find(({ manifest }) => manifest.id === id) ?? unusable.find((broken) => broken.id === id);
  if (!found) throw new Refusal("not-found", `There is no kit ${id}. Run \`tau kit list\` to see the kits.`);
  return found;
}

async function kitNamed(peer: Peer, id: string): Promise<KitInfo> {
  const found = await entryNamed(peer, id);
  if ("manifest" in found) return found;
  throw new Refusal("invalid", `The kit at ${found.folder} cannot be used. ${found.problem}`);
}

/** Shows what the kit may do, and grants it on a yes. */
async function offerGrant(peer: Peer, shown: KitInfo, { yes = false }): Promise<void> {
  const { manifest, folder, approvalHash = "" } = shown;
  let kit = shown;
  if (kit.status === "ungranted") {
    const claims = claimsOf(manifest);
    tell(`${manifest.name} (${manifest.id}, in ${folder}) wants to:`);
    for (const { text } of claims) tell(`  - ${text}`);
    if (claims.some(({ full }) => full)) tell(FULL_TRUST);
    if (!yes && !(await confirmOnTerminal("Allow it?")))
      return print(`${manifest.id} does not run until you allow it: tau kit grant ${manifest.id}`);
    kit = await peer.ask(kits, "grant", { id: manifest.id, approvalHash });
  }
  if (kit.status === "failed") throw new Refusal("failed", `${manifest.id} has stopped. ${kit.problem}`);
  const reasonOff = (await readOnce(peer, host)).safe ? "Tau is in safe mode" : "switched off";
  print(`${manifest.id} is ${kit.status === "off" ? `allowed, but ${reasonOff}` : "on"}.`);
}

async function switchKit(peer: Peer, id: string, on: boolean): Promise<void> {
  const kit = await entryNamed(peer, id);
  const key = "manifest" in kit ? switchKeyOf(kit) : "extensions.disabled";
  const listed = resolveSetting(await readOnce(peer, settingsOf()), { key }).value as string[];
  await peer.ask(settingsOf(), "set", { level: "host", key, value: afterSwitch(key, listed, id, on) });
}

export function addKitCommands(program: Command, reach: () => Promise<Peer>, context: CliContext): void {
  const kit = program.command("kit").description("create, install and manage kits (Tau's extensions)");
  kit
    .command("new")
    .description("create a sample kit, with a test, in a new folder")
    .argument("<dir>")
    .action((dir: string) => {
      const folder = resolve(dir);
      print(
        `Wrote the kit ${createKit(folder, context.types)}. To run it as you edit: tau kit install --link ${folder}`,
      );
    });
  kit
    .command("install")
    .description("install a kit from npm, Git or a folder; none of its code runs until you allow it")
    .argument("<source>", "a folder, an npm package such as name@1.2, or a Git address with an optional #tag")
    .option("--link", "use the folder where it is, and reload the kit at each edit")
    .option("--yes", "grant the permissions that it asks for")
    .action(async (given: string, options: { link?: boolean; yes?: boolean }) => {
      const peer = await reach();
      const source = /^\.\.?([/\\]|$)/.test(given) || existsSync(given) ? resolve(given) : given;
      await offerGrant(peer, await peer.ask(kits, "install", { source, link: options.link }), options);
    });
  kit
    .command("grant")
    .description("see what a kit may do, and allow it")
    .argument("<id>")
    .option("--yes", "grant the permissions that it asks for")
    .action(async (id: string, options: { yes?: boolean }) => {
      const peer = await reach();
      await offerGrant(peer, await kitNamed(peer, id), options);
    });
  kit
    .command("list")
    .description("list the kits, with those of the current project")
    .option("--json", "print JSON")
    .action(async ({ json }: { json?: boolean }) => {
      const listed = await listKits(await reach());
      const rows = listed.kits.map(({ manifest: { id, name }, origin, status, problem, folder }) => ({
        id,
        name,
        origin,
        status,
        problem,
        folder,
      }));
      if (json) printJson(rows);
      else printTable(rows.map(({ id, name, origin, status, problem }) => [id, origin, status, problem ?? name]));
      for (const { folder, problem } of listed.unusable) tell(`${folder}: ${problem}`);
    });
  for (const state of ["on", "off"])
    kit
      .command(state)
      .description(`switch a kit ${state}`)
      .argument("<id>")
      .action(async (id: string) => switchKit(await reach(), id, state === "on"));
  kit
    .command("remove")
    .description("uninstall a kit, and delete its permissions and its data")
    .argument("<id>")
    .action(async (id: string) => {
      const peer = await reach();
      const { folder } = await entryNamed(peer, id);
      if (folder === undefined)
        throw new Refusal("invalid", `${id} comes with Tau. \`tau kit off ${id}\` switches it off.`);
      await peer.ask(kits, "remove", { folder });
    });
}
