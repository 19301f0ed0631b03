// Pi keeps its servers in mcp.json. `pi mcp` checks them and signs in.
import { basename, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import type * as Sdk from "@earendil-works/pi-coding-agent";
import { JsonFile, runProgram } from "tau/kit/host";
import * as z from "zod/mini";
import { signInByCommand } from "./commands.ts";
import type { NewServer, Skill } from "./protocol.ts";
import { runsCommandForSecret } from "./secrets.ts";
import {
  type Entry,
  type Listing,
  OWNER_ONLY,
  type Place,
  recordOf,
  serversIn,
  type Setup,
  writable,
} from "./setup.ts";
import { forPi } from "./values.ts";

const CHECK_DEADLINE_MS = 75_000;

const report = z.object({
  servers: z.array(
    z.object({
      name: z.string(),
      scope: z.string(),
      state: z.string(),
      tools: z.array(z.string()),
      error: z.optional(z.string()),
    }),
  ),
  errors: z.array(z.string()),
});

/** A project's entry without these only changes the settings of the user's server of that name. */
const isOverride = (config: unknown): boolean => ["command", "url", "type"].every((key) => !(key in recordOf(config)));

/** Pi's own bundle loads in under half the time of the entry that its package exports. */
const inBundle = (name: string): URL =>
  new URL(`bundle/${name}`, import.meta.resolve("@earendil-works/pi-coding-agent"));

/** Pi's `place.executable` is Node, and this is the script for it. */
export const piScript = (): string => fileURLToPath(inBundle("cli.js"));

export class PiSetup implements Setup {
  readonly skillsFolder: string;
  readonly #place: Place;
  readonly #agentDir: string;
  readonly #userFile: string;
  readonly #projectFile: string | undefined;

  constructor(place: Place) {
    this.#place = place;
    this.#agentDir = place.env.PI_CODING_AGENT_DIR ?? "";
    this.#userFile = join(this.#agentDir, "mcp.json");
    this.#projectFile = place.project && join(place.project, ".pi", "mcp.json");
    this.skillsFolder = join(dirname(this.#projectFile ?? this.#userFile), "skills");
  }

  list(): Promise<Listing> {
    const { trusted } = this.#place;
    const problems: string[] = [];
    const entryOf = (name: string, config: unknown, scope: Entry["scope"], file: string): Entry => {
      const isUsed = scope === "user" || trusted;
      const state = !isUsed ? "untrusted" : recordOf(config).enabled === false ? "off" : "unchecked";
      return { name, config, scope, file, state, canSwitch: isUsed, canRemove: isUsed };
    };
    let entries = serversIn(this.#userFile, problems).map(([name, config]) =>
      entryOf(name, config, "user", this.#userFile),
    );
    const file = this.#projectFile ?? "";
    for (const [name, config] of file ? serversIn(file, problems) : []) {
      const base = entries.find((entry) => entry.name === name);
      if (trusted) entries = entries.filter((entry) => entry !== base);
      if (!base || !isOverride(config)) entries.push(entryOf(name, config, "project", file));
      else if (trusted)
        entries.push(entryOf(name, { ...recordOf(base.config), ...recordOf(config) }, "user", this.#userFile));
    }
    return Promise.resolve({ entries, problems });
  }

  async check({ entries, problems }: Listing): Promise<Listing> {
    if (entries.every(({ state }) => state !== "unchecked")) return { entries, problems };
    const { executable, args, env, cwd, signal } = this.#place;
    const argv = [executable, ...args, "mcp", "list", "--json"];
    const { stdout, how } = await runProgram(argv, { env, cwd, signal, deadlineMs: CHECK_DEADLINE_MS });
    if (!stdout.startsWith("{")) throw new Error(`\`pi mcp list\` ${how}.`);
    const { servers, errors } = report.parse(JSON.parse(stdout));
    const checked = (entry: Entry): Entry => {
      if (entry.state !== "unchecked") return entry;
      const found = servers.find(
        ({ name, scope }) => name === entry.name && (scope === "project") === (entry.scope === "project"),
      );
      const invalid = errors.find((error) => error.startsWith(`${entry.file}: `) && error.includes(`"${entry.name}"`));
      if (!found && invalid) return { ...entry, state: "failed", note: invalid.slice(`${entry.file}: `.length) };
      if (!found) return { ...entry, note: "Pi checks it only if this project itself is marked as trusted." };
      if (found.state === "connected") return { ...entry, state: "connected", tools: found.tools.length };
      if (found.state === "needs-auth") return { ...entry, state: "needs-sign-in" };
      // After the first line comes what the server printed.
      const note = runsCommandForSecret(entry.config) ? found.error?.split(/\n|: /)[0] : found.error;
      return { ...entry, state: "failed", note };
    };
    return { entries: entries.map(checked), problems };
  }

  /** `pi mcp add` would put the secrets on a command line, where other users can read them. */
  add(name: string, server: NewServer): Promise<void> {
    const file = this.#projectFile ?? this.#userFile;
    return this.#edit(
      file,
      (text) => JsonFile.setIn(text, ["mcpServers", name], forPi(server)),
      this.#projectFile ? undefined : OWNER_ONLY,
    );
  }

  /** In a trusted project, this writes an override for a server of the user's. */
  switch({ name, scope }: Entry, on: boolean): Promise<void> {
    const path = ["mcpServers", name, "enabled"];
    const file = (this.#place.trusted && this.#projectFile) || this.#userFile;
    const isOwnEntry = scope === "project" || file === this.#userFile;
    return this.#edit(file, (text) =>
      on && isOwnEntry ? JsonFile.removeIn(text, path) : JsonFile.setIn(text, path, on),
    );
  }

  async remove({ name, file = "", scope }: Entry): Promise<void> {
    await this.#edit(file, (text) => JsonFile.removeIn(text, ["mcpServers", name]));
    // Pi reports an override whose server is gone as an error.
    if (scope === "user" && this.#projectFile && this.#place.trusted)
      await this.#edit(this.#projectFile, (text) => JsonFile.removeIn(text, ["mcpServers", name]));
  }

  async signIn({ name }: Entry, show: (address: string) => void): Promise<void> {
    await signInByCommand(this.#place, [...this.#place.args, "mcp", "login", "--", name], show);
  }

  async skills(): Promise<Skill[]> {
    const { pi, resources } = await this.#resolveSkills();
    const seen = new Set<string>();
    return resources.flatMap(({ path, enabled, metadata }) => {
      const options = { cwd: this.#place.cwd, agentDir: this.#agentDir, skillPaths: [path], includeDefaults: false };
      const {
        skills: [skill],
        diagnostics,
      } = pi.loadSkills(options);
      if (!skill && diagnostics.length === 0) return [];
      const { name = basename(dirname(path)), description = "" } = skill ?? {};
      const isHidden = enabled && skill && seen.has(name);
      if (enabled && skill) seen.add(name);
      const problem = isHidden
        ? "Another skill has the same name, and is used instead."
        : skill
          ? undefined
          : diagnostics[0]?.message.split("\n")[0];
      return {
        name,
        description,
        path,
        problem,
        on: enabled,
        scope: metadata.scope === "project" ? "project" : "user",
      };
    });
  }

  /** Writes the same patterns as `pi config`, in the settings of the level that has the skill. */
  async switchSkill(skill: Skill, on: boolean): Promise<void> {
    const { metadata } = (await this.#resolveSkills()).resources.find(({ path }) => path === skill.path) ?? {};
    const folder = skill.scope === "project" ? join(this.#place.cwd, ".pi") : this.#agentDir;
    const isPackaged = metadata?.origin === "package";
    const pattern = relative(metadata?.baseDir ?? (isPackaged ? dirname(skill.path) : folder), skill.path);
    const switched = (patterns: unknown): unknown[] => [
      ...[patterns ?? []]
        .flat()
        .filter((other) => typeof other !== "string" || !/^[!+-]/.test(other) || other.slice(1) !== pattern),
      `${on ? "+" : "-"}${pattern}`,
    ];
    await JsonFile.editPiFile(writable(this.#place, join(folder, "settings.json")), (text, { skills, packages }) => {
      if (!isPackaged) return JsonFile.setIn(text, ["skills"], switched(skills));
      const changed = [packages ?? []].flat().map((given: unknown) => {
        const own = typeof given === "string" ? { source: given } : recordOf(given);
        return own.source === metadata.source ? { ...own, skills: switched(recordOf(own).skills) } : given;
      });
      return JsonFile.setIn(text, ["packages"], changed);
    });
  }

  /** Lists the files without loading an extension or installing a package. */
  async #resolveSkills() {
    const pi = (await import(/* @vite-ignore */ inBundle("index.js").href)) as typeof Sdk;
    const { cwd, trusted } = this.#place;
    const settingsManager = pi.SettingsManager.create(cwd, this.#agentDir, { projectTrusted: trusted });
    const packages = new pi.DefaultPackageManager({ cwd, agentDir: this.#agentDir, settingsManager });
    return { pi, resources: (await packages.resolve(() => Promise.resolve("skip"))).skills };
  }

  #edit(file: string, edit: (text: string) => string, mode?: number): Promise<void> {
    return Promise.try(() => JsonFile.edit(writable(this.#place, file), "json", edit, mode));
  }
}
