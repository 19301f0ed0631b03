// Gemini CLI keeps its servers in settings.json. Its commands check them, and list its skills.
import { join } from "node:path";
import { JsonFile } from "tau/kit/host";
import { outputOf } from "./commands.ts";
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
import { forGemini } from "./values.ts";

const SWITCHES = "mcp-server-enablement.json";

export class GeminiSetup implements Setup {
  readonly skillsFolder: string;
  readonly #place: Place;
  readonly #folder: string;
  /** The folder of the chosen level: the project's, or else the user's. */
  readonly #level: string;

  constructor(place: Place) {
    const { env, home, project, trusted } = place;
    // Gemini CLI starts no server at all in a folder that it does not trust, and this one is Tau's own and empty.
    this.#place = trusted ? place : { ...place, env: { ...env, GEMINI_CLI_TRUST_WORKSPACE: "true" } };
    this.#folder = join(env.GEMINI_CLI_HOME || home, ".gemini");
    this.#level = project === undefined ? this.#folder : join(project, ".gemini");
    this.skillsFolder = join(this.#level, "skills");
  }

  async list(): Promise<Listing> {
    const problems: string[] = [];
    const switches = JsonFile.read(join(this.#folder, SWITCHES), "json");
    const entriesIn = (folder: string, scope: Scope): Entry[] => {
      const file = join(folder, "settings.json");
      const isUsed = scope === "user" || this.#place.trusted;
      return serversIn(file, problems, "jsonc").map(([name, config]) => {
        const state = !isUsed
          ? "untrusted"
          : recordOf(switches[name.toLowerCase()]).enabled === false
            ? "off"
            : "unchecked";
        return { name, config, scope, file, state, canSwitch: isUsed, canRemove: isUsed };
      });
    };
    const own = this.#level === this.#folder ? [] : entriesIn(this.#level, "project");
    return { entries: winners([...entriesIn(this.#folder, "user"), ...own]), problems };
  }

  async check({ entries, problems }: Listing): Promise<Listing> {
    if (problems.length > 0 || entries.every(({ state }) => state !== "unchecked")) return { entries, problems };
    const output = await this.#run("mcp", "list");
    const checked = (entry: Entry): Entry => {
      if (entry.state !== "unchecked") return entry;
      if (output.includes("this folder is untrusted"))
        return { ...entry, note: "Gemini CLI keeps its own list of trusted folders, and this one is not on it." };
      const line = output.split("\n").find((other) => other.slice(2).startsWith(`${entry.name}: `)) ?? "";
      if (line.endsWith("Connected")) return { ...entry, state: "connected" };
      if (!line.endsWith("Disconnected")) return { ...entry, note: "Gemini CLI's settings do not allow it." };
      const signIn = line.includes("(stdio) - ")
        ? ""
        : ` If it needs a sign-in, enter /mcp auth ${entry.name} in gemini.`;
      return { ...entry, state: "failed", note: `Gemini CLI could not connect, and gives no reason.${signIn}` };
    };
    return { entries: entries.map(checked), problems };
  }

  /** `gemini mcp add` would put the secrets on a command line, where other users can read them. */
  async add(name: string, given: NewServer): Promise<void> {
    const server = forGemini(given, this.#place.env);
    const entry = "url" in server ? { type: "http", ...server } : server;
    const file = writable(this.#place, join(this.#level, "settings.json"));
    JsonFile.edit(
      file,
      "jsonc",
      (text) => JsonFile.setIn(text, ["mcpServers", name], entry),
      this.#place.project ? undefined : OWNER_ONLY,
    );
  }

  /** `gemini mcp disable` finds no server in version 0.72, so this writes the file that its manual names. */
  async switch({ name }: Entry, on: boolean): Promise<void> {
    const path = [name.toLowerCase()];
    JsonFile.edit(join(this.#folder, SWITCHES), "json", (text) =>
      on ? JsonFile.removeIn(text, path) : JsonFile.setIn(text, path, { enabled: false }),
    );
  }

  async remove({ name, file = "" }: Entry): Promise<void> {
    JsonFile.edit(writable(this.#place, file), "jsonc", (text) => JsonFile.removeIn(text, ["mcpServers", name]));
  }

  signIn({ name }: Entry): Promise<void> {
    return Promise.reject(
      new Error(`Gemini CLI signs in only in a terminal. Run gemini, and enter /mcp auth ${name}.`),
    );
  }

  async skills(): Promise<Skill[]> {
    const { cwd, trusted } = this.#place;
    const listed = (await this.#run("skills", "list")).matchAll(
      /^(\S.*) \[(En|Dis)abled\]\n +Description: (.*(?:\n.*)*?)\n +Location: +(.+)$/gm,
    );
    return [...listed].map(([, name = "", state, description = "", path = ""]) => ({
      name,
      description,
      path,
      on: state === "En",
      scope: trusted && path.startsWith(cwd) ? "project" : "user",
    }));
  }

  async switchSkill({ name, scope }: Skill, on: boolean): Promise<void> {
    await (on
      ? this.#run("skills", "enable", name)
      : this.#run("skills", "disable", name, "--scope", scope === "project" ? "workspace" : "user"));
  }

  #run(...command: string[]): Promise<string> {
    return outputOf(this.#place, command);
  }
}
