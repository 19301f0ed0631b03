// What a Read-only device is shown of the feeds that it may watch.
import * as z from "zod/mini";
import type { KitList } from "../protocol/kits.ts";
import type { Catalog } from "../protocol/models.ts";
import { isRecord, type Levels } from "../protocol/settings.ts";
import { DEFINITIONS } from "./settings.ts";

/** Text is withheld unless its key is listed here, so that a new key for a command or a variable is safe by default. */
const HARMLESS_TEXT = new Set([
  "threads.defaultRuntime",
  "extensions.disabled",
  "extensions.enabled",
  "keybindings",
  "favouriteModels",
  "modelPreferences",
  "modelPrices",
  "pi.defaultModel",
]);

function shown(values: Levels["defaults"]): Levels["defaults"] {
  const kept = Object.entries(values).filter(
    ([key, value]) =>
      HARMLESS_TEXT.has(key) ||
      (typeof value !== "string" && !Array.isArray(value) && !isRecord(value)) ||
      DEFINITIONS.get(key)?.schema instanceof z.ZodMiniEnum,
  );
  return Object.fromEntries(kept);
}

/** A file's problems are withheld too, since they can quote the file. */
export function settingsForReaders(levels: Levels): Levels {
  const files = levels.files.map((file) => ({ ...file, values: shown(file.values), problems: [] }));
  return { ...levels, files };
}

/** A problem can quote a config file, a command, or what a program printed of its arguments and variables. */
const withheld = (problem: string | undefined): string | undefined =>
  problem && "The details of this problem are hidden on read-only devices.";

export function catalogForReaders({ program, problem, ...catalog }: Catalog): Catalog {
  return {
    ...catalog,
    program: program && { state: program.state, version: program.version },
    problem: withheld(problem),
  };
}

export function kitsForReaders({ kits }: KitList): KitList {
  return { kits: kits.map((kit) => ({ ...kit, problem: withheld(kit.problem) })), unusable: [] };
}
