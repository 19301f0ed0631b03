// Where each setting is located in a config file.
import { type ConfigFile, isRecord, ownerOf } from "../protocol/settings.ts";
import { DEFINITIONS, faultOf } from "./settings.ts";

function valueAt(document: unknown, path: readonly string[]): unknown {
  return path.reduce((value, step) => (isRecord(value) ? value[step] : undefined), document);
}

/** The places in its file where a key may be written, the usual one first. */
export function placesOf(key: string): string[][] {
  if (ownerOf(key) === "pi") return [key.split(".").slice(1)];
  return key.includes(".") ? [key.split("."), [key]] : [[key]];
}

export function foundIn(document: unknown, key: string): unknown {
  if (key !== "pi.defaultModel")
    return placesOf(key)
      .map((place) => valueAt(document, place))
      .find((value) => value !== undefined);
  const [provider, model] = [valueAt(document, ["defaultProvider"]), valueAt(document, ["defaultModel"])];
  const halves = [provider, model].map((half) => (typeof half === "string" ? half : ""));
  // If the provider or the model is missing, Pi takes it from the level below.
  return halves.some(Boolean) ? halves.join("/") : undefined;
}

/** Picks the settings out of a parsed file. An invalid value is reported, and the others still apply. */
export function readLevel(
  document: unknown,
  { owner, level }: Pick<ConfigFile, "owner" | "level">,
): Pick<ConfigFile, "values" | "problems"> {
  const values: Record<string, unknown> = {};
  const problems = new Set<string>();
  const fits = (key: string, entry: string | undefined, value: unknown): boolean => {
    const fault = faultOf(key, entry, value, level);
    if (fault) problems.add(fault);
    return !fault;
  };
  for (const [key, { record }] of DEFINITIONS) {
    const value = ownerOf(key) === owner ? foundIn(document, key) : undefined;
    if (record && isRecord(value))
      values[key] = Object.fromEntries(Object.entries(value).filter(([entry, held]) => fits(key, entry, held)));
    else if (value !== undefined && fits(key, undefined, value)) values[key] = value;
  }
  const misplaced = owner === "tau" && isRecord(document) ? Object.keys(document) : [];
  for (const key of misplaced.filter((name) => /^(pi(\.|$)|default(Model|Provider|ThinkingLevel)$)/.test(name)))
    problems.add(`${key} is a Pi setting, and only works in Pi's settings.json`);
  return { values, problems: [...problems] };
}
