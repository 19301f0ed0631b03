// Codex's app server reads and writes config.toml itself, and keeps its comments.
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { basename, dirname, join } from "node:path";
import { messageOf } from "tau/kit";
import { spawnProgram } from "tau/kit/host";
import { CodexRpc } from "../codex/api.ts";
import { letEnd } from "./commands.ts";
import type { NewServer, Skill } from "./protocol.ts";
import { type Entry, type Listing, type Place, recordOf, type Setup } from "./setup.ts";

interface Layer {
  name: { type: string; file?: string; dotCodexFolder?: string };
  config: { mcp_servers?: unknown } | null;
  disabledReason: string | null;
}

interface Status {
  name: string;
  tools: object;
  toolsError?: string | null;
  serverInfo?: object | null;
  authStatus: string;
}

interface SkillList {
  skills: { name: string; description: string; path: string; scope: string; enabled: boolean }[];
  errors: { path: string; message: string }[];
}

interface SignInEnd {
  success: boolean;
  error?: string;
}

/** Codex's errors name Rust types, and repeat their causes. */
function readable(error: string): string {
  return [...new Set(error.replaceAll(/ Transport \[[^\]]*\] error/g, "").split(": "))].join(": ");
}

export class CodexSetup implements Setup {
  readonly skillsFolder: string;
  readonly #place: Place;
  readonly #signInEnded = Promise.withResolvers<SignInEnd>();
  #child: ChildProcess | undefined;
  #started: { rpc: Promise<CodexRpc>; exited: Promise<never> } | undefined;

  constructor(place: Place) {
    const { project, home, env } = place;
    this.#place = place;
    this.skillsFolder = join(project ? join(project, ".agents") : env.CODEX_HOME || join(home, ".codex"), "skills");
  }

  async list(): Promise<Listing> {
    const { project, cwd, trusted } = this.#place;
    const { layers } = await this.#ask<{ layers: Layer[] }>("config/read", {
      includeLayers: true,
      cwd: project ?? cwd,
    });
    const entries: Entry[] = [];
    // Codex lists the layer that wins first, and merges the fields of entries that share a name.
    for (const { name: source, config: layer, disabledReason } of layers.toReversed()) {
      const scope = source.type === "user" || source.type === "project" ? source.type : "other";
      const file = source.file ?? (source.dotCodexFolder && join(source.dotCodexFolder, "config.toml"));
      for (const [name, own] of Object.entries(recordOf(layer?.mcp_servers))) {
        const entry = {
          name,
          scope,
          file,
          config: own,
          canSwitch: scope === "user",
          canRemove: scope === "user",
        } as const;
        if (scope === "project" && (!trusted || disabledReason)) {
          const note = disabledReason
            ? "Codex keeps its own list of trusted projects, and this one is not on it."
            : "Codex itself trusts this project, so it starts the server in a thread.";
          entries.push({ ...entry, state: "untrusted", note });
          continue;
        }
        const at = entries.findIndex((other) => other.name === name && other.state !== "untrusted");
        const config = { ...recordOf(at < 0 ? {} : entries.splice(at, 1)[0]?.config), ...recordOf(own) };
        entries.push({ ...entry, config, state: config.enabled === false ? "off" : "unchecked" });
      }
    }
    return { entries, problems: [] };
  }

  async check({ entries, problems }: Listing): Promise<Listing> {
    if (entries.every(({ state }) => state !== "unchecked")) return { entries, problems };
    const statuses: Status[] = [];
    const threadId = await this.#threadFor(entries.filter(({ state }) => state === "unchecked"));
    let cursor: string | null = null;
    do {
      const page: { data: Status[]; nextCursor: string | null } = await this.#ask("mcpServerStatus/list", {
        cursor,
        threadId,
        detail: "toolsAndAuthOnly",
      });
      statuses.push(...page.data);
      cursor = page.nextCursor;
    } while (cursor);
    const checked = (entry: Entry): Entry => {
      const found = statuses.find(({ name }) => name === entry.name);
      if (entry.state !== "unchecked" || !found) return entry;
      const tools = Object.keys(found.tools).length;
      if (!found.toolsError && (found.serverInfo || tools > 0)) return { ...entry, state: "connected", tools };
      if (found.authStatus === "notLoggedIn") return { ...entry, state: "needs-sign-in" };
      return { ...entry, state: "failed", note: readable(found.toolsError ?? "It did not start.") };
    };
    return { entries: entries.map(checked), problems };
  }

  /** Codex writes only the user's file, so a new server is there for every project. */
  add(name: string, server: NewServer): Promise<void> {
    return this.#write(name, "url" in server ? { url: server.url, http_headers: server.headers } : server);
  }

  switch({ name }: Entry, on: boolean): Promise<void> {
    return this.#write(name, on ? null : false, ".enabled");
  }

  remove({ name }: Entry): Promise<void> {
    return this.#write(name, null);
  }

  async signIn(entry: Entry, show: (address: string) => void): Promise<void> {
    const request = { name: entry.name, threadId: await this.#threadFor([entry]) };
    show((await this.#ask<{ authorizationUrl: string }>("mcpServer/oauth/login", request)).authorizationUrl);
    const { success, error } = await Promise.race([this.#signInEnded.promise, this.#start().exited]);
    if (!success) throw new Error(readable(error ?? "The sign-in failed."));
  }

  async skills(): Promise<Skill[]> {
    const { cwd, trusted } = this.#place;
    const { data } = await this.#ask<{ data: SkillList[] }>("skills/list", { cwds: [cwd], forceReload: true });
    return data.flatMap(({ skills, errors }): Skill[] => [
      ...skills.map(({ name, description, path, scope, enabled }): Skill => ({
        name,
        description,
        path,
        on: enabled,
        scope: scope === "user" ? "user" : scope === "repo" ? "project" : "other",
      })),
      ...errors.map(({ path, message }): Skill => ({
        name: basename(dirname(path)),
        description: "",
        path,
        on: true,
        problem: message,
        scope: trusted && path.startsWith(cwd) ? "project" : "user",
      })),
    ]);
  }

  async switchSkill({ path }: Skill, on: boolean): Promise<void> {
    await this.#ask("skills/config/write", { path, enabled: on });
  }

  close(): Promise<void> {
    return letEnd(this.#child);
  }

  /** Codex knows a project's servers only within a thread. This one gets no prompt, and is not stored. */
  async #threadFor(entries: readonly Entry[]): Promise<string | undefined> {
    if (entries.every(({ scope }) => scope !== "project")) return undefined;
    const request = { cwd: this.#place.cwd, ephemeral: true, sandbox: "read-only" };
    return (await this.#ask<{ thread: { id: string } }>("thread/start", request)).thread.id;
  }

  /** `null` removes the key. */
  async #write(name: string, value: unknown, field = ""): Promise<void> {
    const keyPath = `mcp_servers.${JSON.stringify(name)}${field}`;
    await this.#ask("config/value/write", { keyPath, value, mergeStrategy: "replace" });
  }

  async #ask<Result>(method: string, params: object): Promise<Result> {
    const { rpc, exited } = this.#start();
    try {
      return await Promise.race([exited, rpc.then((ready) => ready.request<Result>(method, params))]);
    } catch (error) {
      // An error in config.toml quotes the line or the value, which may be a secret.
      // oxlint-disable-next-line preserve-caught-error
      throw new Error(
        messageOf(error)
          .split("\n")[0]
          ?.replaceAll(/"(\\.|[^"])*"/g, '"…"'),
      );
    }
  }

  /** One app server answers all of a request, and ends with it. */
  #start(): { rpc: Promise<CodexRpc>; exited: Promise<never> } {
    if (this.#started) return this.#started;
    const { label, executable, args, env, cwd, signal } = this.#place;
    const child = spawnProgram(executable, [...args, "app-server"], { cwd, env, signal });
    this.#child = child;
    let stderr = "";
    child.stderr.setEncoding("utf8").on("data", (text: string) => (stderr = (stderr + text).slice(-4000)));
    // A write fails only once the process has ended, which is reported below.
    child.stdin.on("error", () => {});
    const exited = once(child, "close").then(() =>
      Promise.reject(new Error(`${label} ended. ${/^Error.*/m.exec(stderr)?.[0] ?? ""}`)),
    );
    const rpc = new CodexRpc(child, {
      requested: () => Promise.resolve(undefined),
      notified: ({ method, params }: { method: string; params: unknown }) => {
        if (method === "mcpServer/oauthLogin/completed") this.#signInEnded.resolve(params as SignInEnd);
      },
    });
    const greeting = rpc.request("initialize", { clientInfo: { name: "tau", version: "1" } });
    return (this.#started = { exited, rpc: greeting.then(() => (rpc.notify("initialized"), rpc)) });
  }
}
