// OpenCode merges several opencode.json files. Its commands check the servers, sign in and list the skills.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { JsonFile } from "tau/kit/host";
import * as z from "zod/mini";
import { outputOf, signInByCommand } from "./commands.ts";
import type { NewServer, Scope, Skill } from "./protocol.ts";
import {
  type Entry,
  type Listing,
  OWNER_ONLY,
  type Place,
  recordOf,
  serversIn,
  type Setup,
  winners,
  writable,
} from "./setup.ts";
import { forOpenCode } from "./values.ts";

const NAMES = ["opencode.json", "opencode.jsonc"];
const skillList = z.array(z.object({ name: z.string(), description: z.optional(z.string()), location: z.string() }));

export class OpenCodeSetup implements Setup {
  readonly skillsFolder: string;
  readonly #place: Place;
  /** In each list, a file wins over those before it. */
  readonly #userFiles: string[];
  readonly #projectFiles: string[];

  constructor(place: Place) {
    const { env, home, project } = place;
    const folder = join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode");
    const filesIn = (parent: string): string[] => NAMES.map((name) => join(parent, name));
    this.#place = place;
    this.#userFiles = filesIn(folder);
    this.#projectFiles = project === undefined ? [] : [project, join(project, ".opencode")].flatMap(filesIn);
    this.skillsFolder = join(project === undefined ? folder : join(project, ".opencode"), "skills");
  }

  async list(): Promise<Listing> {
    const problems: string[] = [];
    const entries: Entry[] = [];
    for (const file of [...this.#userFiles, ...this.#projectFiles]) {
      const scope: Scope = this.#userFiles.includes(file) ? "user" : "project";
      const isUsed = scope === "user" || this.#place.trusted;
      for (const [name, own] of serversIn(file, problems, "jsonc", "mcp")) {
        const base = isUsed ? entries.findLast((entry) => entry.name === name) : undefined;
        const { command } = recordOf(own);
        const split = Array.isArray(command) && { command: command[0] as unknown, args: command.slice(1) };
        const config: Record<string, unknown> = { ...recordOf(base?.config), ...recordOf(own), ...split };
        const state = !isUsed ? "untrusted" : config.enabled === false ? "off" : "unchecked";
        // An entry without a type only switches the one below it.
        const source = base && !("type" in recordOf(own)) ? base : { scope, file };
        entries.push({ ...source, name, config, state, canSwitch: isUsed, canRemove: isUsed });
      }
    }
    return { entries: winners(entries), problems };
  }

  async check({ entries, problems }: Listing): Promise<Listing> {
    if (problems.length > 0 || entries.every(({ state }) => state !== "unchecked")) return { entries, problems };
    const reports = [...(await outputOf(this.#place, ["mcp", "list"])).matchAll(/^\S +[✓✗⚠○] (\S+) (.+)\n\S +(.*)/gmu)];
    const checked = (entry: Entry): Entry => {
      const [, , status = "", nextLine] = reports.find(([, name]) => name === entry.name) ?? [];
      if (entry.state !== "unchecked" || status === "disabled") return entry;
      if (status.startsWith("connected")) return { ...entry, state: "connected" };
      if (status === "needs authentication") return { ...entry, state: "needs-sign-in" };
      return { ...entry, state: "failed", note: nextLine ?? "OpenCode ignored this entry, because it is invalid." };
    };
    return { entries: entries.map(checked), problems };
  }

  /** `opencode mcp add` would put the secrets on a command line, where other users can read them. */
  async add(name: string, given: NewServer): Promise<void> {
    const server = forOpenCode(given);
    const entry =
      "url" in server
        ? { type: "remote", ...server }
        : { type: "local", command: [server.command, ...server.args], environment: server.env };
    this.#edit((text) => JsonFile.setIn(text, ["mcp", name], entry), this.#place.trusted ? undefined : OWNER_ONLY);
  }

  async switch({ name }: Entry, on: boolean): Promise<void> {
    this.#edit((text) => JsonFile.setIn(text, ["mcp", name, "enabled"], on));
  }

  async remove({ name, scope }: Entry): Promise<void> {
    for (const file of scope === "user" ? this.#filesInUse() : this.#projectFiles)
      if (name in recordOf(JsonFile.read(file, "jsonc").mcp))
        JsonFile.edit(writable(this.#place, file), "jsonc", (text) => JsonFile.removeIn(text, ["mcp", name]));
  }

  async signIn({ name }: Entry, show: (address: string) => void): Promise<void> {
    const output = await signInByCommand(this.#place, ["mcp", "auth", name], show);
    // Its exit code is 0 either way.
    if (!output.includes("Authentication successful"))
      throw new Error(/^■ +(?!Authentication failed)(.+)/m.exec(output)?.[1] ?? "OpenCode did not sign in.");
  }

  async skills(): Promise<Skill[]> {
    const { cwd, trusted } = this.#place;
    const rules = this.#filesInUse().map((file) => recordOf(recordOf(JsonFile.read(file, "jsonc").permission).skill));
    const listed = skillList.parse(JSON.parse(await outputOf(this.#place, ["debug", "skill"], "stdout")));
    return listed.map(({ name, description = "", location }) => {
      const isBuiltIn = location.startsWith("<");
      return {
        name,
        description,
        path: isBuiltIn ? `${location} ${name}` : location,
        on: rules.findLast((rule) => name in rule)?.[name] !== "deny",
        scope: isBuiltIn ? "other" : trusted && location.startsWith(cwd) ? "project" : "user",
      };
    });
  }

  async switchSkill({ name }: Skill, on: boolean): Promise<void> {
    const path = ["permission", "skill", name];
    this.#edit((text) =>
      on && !this.#place.trusted ? JsonFile.removeIn(text, path) : JsonFile.setIn(text, path, on ? "allow" : "deny"),
    );
  }

  #filesInUse(): string[] {
    return [...this.#userFiles, ...(this.#place.trusted ? this.#projectFiles : [])];
  }

  /** Edits the file that wins in a trusted project, and otherwise the user's. */
  #edit(edit: (text: string) => string, mode?: number): void {
    const files = this.#place.trusted ? this.#projectFiles : this.#userFiles;
    JsonFile.edit(
      writable(this.#place, files.findLast((file) => existsSync(file)) ?? files[0] ?? ""),
      "jsonc",
      edit,
      mode,
    );
  }
}
