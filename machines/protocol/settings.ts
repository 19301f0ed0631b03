import * as z from "zod/mini";
import { type Address, command, wholeFeed } from "./actor.ts";

/** Where a key applies: only in the host's file, also in any project's, or also in a trusted project's. */
const reach = z.enum(["host", "project", "trusted"]);
export type Reach = z.infer<typeof reach>;

const level = z.enum(["host", "project"]);
export type Level = z.infer<typeof level>;

const values = z.record(z.string(), z.unknown());

const configFile = z.object({
  path: z.string(),
  level,
  /** Keys that start with `pi.` are in Pi's files. */
  owner: z.enum(["tau", "pi"]),
  exists: z.boolean(),
  values,
  problems: z.array(z.string()),
  /** The file cannot be parsed, so `values` are the last valid ones and nothing writes to it. */
  broken: z.boolean(),
});
export type ConfigFile = z.infer<typeof configFile>;

const levels = z.object({
  defaults: values,
  reach: z.record(z.string(), reach),
  /** Lowest level first. */
  files: z.array(configFile),
  /** `null` if the user has not decided, or if there is no project. */
  trusted: z.nullable(z.boolean()),
  /** The project's folder. For a worktree, it is the repository's. */
  project: z.optional(z.string()),
  /** The folder that the decision was made for. */
  trustFrom: z.optional(z.string()),
});
export type Levels = z.infer<typeof levels>;

/** A key, or one entry of a key that holds a record. */
export interface SettingName {
  readonly key: string;
  readonly entry?: string;
}

export function ownerOf(key: string): ConfigFile["owner"] {
  return key.startsWith("pi.") ? "pi" : "tau";
}

/** Returns one setting's value from one level of the settings. */
export function valueIn(held: Levels["defaults"], { key, entry }: SettingName): unknown {
  return entry === undefined ? held[key] : Object.getOwnPropertyDescriptor(held[key] ?? {}, entry)?.value;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function withBothHalves(model: string, below: string): string {
  const slash = below.indexOf("/");
  return (
    (model.startsWith("/") ? below.slice(0, slash) : "") + model + (model.endsWith("/") ? below.slice(slash + 1) : "")
  );
}

/** The highest level that sets a key wins. A record is merged entry by entry. */
export function resolveSetting(given: Levels, name: SettingName): { value: unknown; origin: Level | "default" } {
  let value = valueIn(given.defaults, name);
  let origin: Level | "default" = "default";
  for (const file of given.files) {
    const set = valueIn(file.values, name);
    if (set === undefined || (file.level === "project" && given.reach[name.key] === "trusted" && !given.trusted))
      continue;
    if (name.key === "pi.defaultModel" && typeof set === "string")
      value = withBothHalves(set, typeof value === "string" ? value : "/");
    else if (name.key === "access.secrets") value = [...new Set([value, set].flat())];
    else value = name.entry === undefined && isRecord(value) && isRecord(set) ? { ...value, ...set } : set;
    origin = file.level;
  }
  return { value, origin };
}

const name = z.string().check(z.minLength(1), z.maxLength(500));

export const settingsProtocol = {
  /** A Read-only device is shown less: see `settingsForReaders`. */
  feed: wholeFeed("read", levels),
  messages: {
    /** Without `value`, takes the key out of that level's file. */
    set: command("write", { level, key: name, entry: z.optional(name), value: z.optional(z.unknown()) }),
    /** Sets Pi's trust decision for the project, which the `pi` CLI shares. `null` removes it. */
    trust: command("write", { trusted: z.nullable(z.boolean()) }),
  },
};
export type SettingsProtocol = typeof settingsProtocol;

/** Returns the address of the settings as they hold in a project, or on the host alone. */
export function settingsOf(project = ""): Address<SettingsProtocol> {
  return { path: `settings/${project}`, protocol: settingsProtocol };
}
