import { Refusal } from "tau/kit";
import { services } from "tau/kit/host";
import * as z from "zod/mini";
import type { Peer } from "../common/api.ts";
import { DEFAULT_LIMITS, type Limits } from "../triggers/host-api.ts";
import { goalFields, KIT, limitSettings } from "./protocol.ts";

async function settingsIn(
  peer: Peer,
  cwd: string,
): Promise<<Value>(name: string, schema: z.ZodMiniType<Value>) => Value> {
  const settings = await peer.ask(services, "settings-of", { kit: KIT, cwd });
  return (name, schema) => Refusal.unlessValid(schema, settings[name], `setting "${KIT}/${name}"`);
}

/** The project's default check. A check runs the project's code, so a project that is not trusted has none. Needs `files`. */
export async function defaultCheck(peer: Peer, cwd: string): Promise<string | undefined> {
  if (!(await peer.ask(services, "is-trusted", { cwd }))) return undefined;
  return (await settingsIn(peer, cwd))("check", z.optional(goalFields.check))?.trim() || undefined;
}

/** The limits of a goal in that project. */
export async function limitsIn(peer: Peer, cwd: string, rounds?: number): Promise<Limits> {
  const read = await settingsIn(peer, cwd);
  return {
    rounds: rounds ?? read("rounds", limitSettings.rounds) ?? DEFAULT_LIMITS.rounds,
    minutes: read("minutes", limitSettings.minutes) ?? DEFAULT_LIMITS.minutes,
    dollars: read("dollars", limitSettings.dollars) ?? DEFAULT_LIMITS.dollars,
  };
}
