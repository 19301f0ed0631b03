import { lstatSync, statSync } from "node:fs";
import { totalmem } from "node:os";
import { dirname, join } from "node:path";
import { foundIn, placesOf, readLevel } from "../../../machines/host/settings-file.ts";
import { defaultSettings, DEFINITIONS, faultOf, fieldsOf, type Settings } from "../../../machines/host/settings.ts";
import { messageOf, Refusal } from "../../../machines/protocol/refusal.ts";
import {
  type ConfigFile,
  isRecord,
  type Level,
  type Levels,
  ownerOf,
  resolveSetting,
  type SettingName,
  valueIn,
} from "../../../machines/protocol/settings.ts";
import { projectOf } from "../../system/worktree-folders.ts";
import { holdsPath, removeIn, setIn } from "./json-edit.ts";
import { editJson, editPiJson, readJson } from "./json-file.ts";

type Place = Pick<ConfigFile, "path" | "owner" | "level">;

export interface ConfigOptions {
  readonly hostPath: string;
  readonly piAgentDir: string;
  /** Whether files are read again as they change, unless the host's file says otherwise. */
  readonly watching: boolean;
  /** Keeps a file's last good values across a restart. */
  readonly lastGood?: (path: string) => {
    read(): ConfigFile["values"] | undefined;
    write(values: ConfigFile["values"]): void;
  };
}

const REACH = Object.fromEntries([...DEFINITIONS].map(([key, { reach }]) => [key, reach]));

function withSetting(text: string, { key, entry }: SettingName, value: unknown): string {
  if (key === "pi.defaultModel") {
    // Pi stores the provider and the model as separate keys.
    const [, provider, model] = /^([^/]+)\/(.+)$/s.exec(typeof value === "string" ? value : "") ?? [];
    return withValue(withValue(text, [["defaultProvider"]], provider), [["defaultModel"]], model);
  }
  return withValue(
    text,
    placesOf(key).map((place) => (entry === undefined ? place : [...place, entry])),
    value,
  );
}

function withValue(text: string, places: readonly string[][], value: unknown): string {
  if (value === undefined) return places.reduce(removeIn, text);
  return setIn(text, places.find((place) => holdsPath(text, place)) ?? places[0] ?? [], value);
}

/** Keeps the fields of an entry that the user wrote and Tau does not know. */
function keepingUnknown(document: Record<string, unknown>, name: SettingName, value: unknown): unknown {
  const [held, known] = [valueIn(document, name), fieldsOf(name.key)];
  if (!known || !isRecord(held)) return value;
  const unknown = Object.entries(held).filter(([field]) => !known.includes(field));
  return unknown.length > 0 ? { ...(value as object), ...Object.fromEntries(unknown) } : value;
}

/** Settings from their levels: the defaults, the host's files and a project's. */
export class Config {
  readonly options: ConfigOptions;
  readonly #defaults = defaultSettings(Math.min(totalmem(), process.constrainedMemory() || Infinity));
  readonly #read = new Map<string, { stamp: string; file: ConfigFile; outdated?: boolean }>();

  constructor(options: ConfigOptions) {
    this.options = options;
  }

  readonly settings = (project?: string): Settings => {
    const levels = this.levels(project, "tau");
    const keys = [...DEFINITIONS.keys()].filter((key) => ownerOf(key) === "tau");
    return Object.fromEntries(keys.map((key) => [key, resolveSetting(levels, { key }).value])) as Settings;
  };

  get watching(): boolean {
    return this.options.watching && this.#read.get(this.options.hostPath)?.file.values["extensions.watch"] !== false;
  }

  get trustPath(): string {
    return join(this.options.piAgentDir, "trust.json");
  }

  levels(project?: string, owner?: ConfigFile["owner"]): Levels {
    const files = this.#places(project)
      .filter((place) => owner === undefined || place.owner === owner)
      .map((place) => this.#file(place));
    const isRelevant = owner === undefined || files.some(({ level, exists }) => level === "project" && exists);
    const trust = project !== undefined && isRelevant ? this.#trustOf(projectOf(project)) : { trusted: null };
    return { defaults: this.#defaults, reach: REACH, files, project: project && projectOf(project), ...trust };
  }

  /** Makes the next read load every file again, whether or not it is watched. */
  reload(): void {
    for (const known of this.#read.values()) known.outdated = true;
  }

  async write(project: string | undefined, level: Level, name: SettingName, value: unknown): Promise<void> {
    const fault = faultOf(name.key, name.entry, value, level);
    if (fault) throw new Refusal("invalid", `Not saved: ${fault}.`);
    const place = this.#places(project).find((found) => found.level === level && found.owner === ownerOf(name.key));
    if (!place)
      throw new Refusal(
        "invalid",
        "Not saved: this folder cannot have project settings, because it contains your global settings.",
      );
    const { path, owner } = place;
    try {
      // A cloned project could contain a symbolic link to any of the user's files.
      const isLink = (step: string): boolean => lstatSync(step, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
      if (level === "project" && [path, dirname(path)].some(isLink))
        throw new Error("its path contains a symbolic link");
      const edit = (text: string, document: Record<string, unknown>): string => {
        // The page writes a whole list or entry. It was never sent an invalid one, and would overwrite that unnoticed.
        const held = name.entry === undefined ? foundIn(document, name.key) : valueIn(document, name);
        const wrong = typeof held === "object" && faultOf(name.key, name.entry, held, level);
        if (wrong) throw new Error(`fix this in the file first: ${wrong}`);
        return withSetting(text, name, keepingUnknown(document, name, value));
      };
      if (owner === "pi") await editPiJson(path, edit);
      else editJson(path, "jsonc", edit);
    } catch (error) {
      throw new Refusal("failed", `Not saved, and ${path} is unchanged: ${messageOf(error)}.`);
    }
    const known = this.#read.get(path);
    if (known) known.outdated = true;
  }

  trust(folder: string, trusted: boolean | null): Promise<void> {
    const project = projectOf(folder);
    return editPiJson(this.trustPath, (text) =>
      trusted === null ? removeIn(text, [project]) : setIn(text, [project], trusted),
    );
  }

  /** This follows Pi's rule: the decision for the nearest folder, or else the user's default. */
  #trustOf(project: string): Pick<Levels, "trusted" | "trustFrom"> {
    try {
      const decisions = readJson(this.trustPath, "json");
      for (let folder = project, below = ""; folder !== below; [folder, below] = [dirname(folder), folder]) {
        const decision = decisions[folder];
        if (typeof decision === "boolean") return { trusted: decision, trustFrom: folder };
      }
    } catch {
      // Pi reports a trust store that it cannot read. Until that is fixed, nothing is trusted.
      return { trusted: false };
    }
    const fallback = resolveSetting(this.levels(undefined, "pi"), { key: "pi.defaultProjectTrust" }).value;
    return { trusted: fallback === "ask" ? null : fallback === "always" };
  }

  #places(project?: string): Place[] {
    const { hostPath, piAgentDir } = this.options;
    const host: Place[] = [
      { owner: "tau", level: "host", path: hostPath },
      { owner: "pi", level: "host", path: join(piAgentDir, "settings.json") },
    ];
    if (project === undefined) return host;
    const own: Place[] = [
      // A worktree uses its project's file, which may not be committed. Pi reads the file in the folder that it runs in.
      { owner: "tau", level: "project", path: join(projectOf(project), ".tau", "config.json") },
      { owner: "pi", level: "project", path: join(project, ".pi", "settings.json") },
    ];
    // When the project is the home folder, its file is the host's own.
    return [...host, ...own.filter(({ path }) => host.every((other) => other.path !== path))];
  }

  #file(place: Place): ConfigFile {
    const { path, owner } = place;
    const last = this.#read.get(path);
    // Pi reads its own files whatever Tau watches.
    if (last && !last.outdated && owner === "tau" && !this.watching) return last.file;
    let stamp = "unreadable";
    let file: ConfigFile;
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      stamp = `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
      if (last?.stamp === stamp && !last.outdated) return last.file;
      const document = readJson(path, owner === "pi" ? "json" : "jsonc");
      file = { ...place, ...readLevel(document, place), exists: stats !== undefined, broken: false };
    } catch (error) {
      const values = owner === "pi" ? {} : (last?.file.values ?? this.options.lastGood?.(path).read() ?? {});
      file = { ...place, values, problems: [messageOf(error)], exists: true, broken: true };
    }
    this.#read.set(path, { stamp, file });
    if (owner === "tau" && !file.broken) this.options.lastGood?.(path).write(file.values);
    return file;
  }
}
