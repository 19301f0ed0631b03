// Claude Code keeps its servers in .claude.json, which only its own commands write, and in a project's .mcp.json.
import type { ChildProcess } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { McpServerStatus, Query } from "@anthropic-ai/claude-agent-sdk";
import { messageOf } from "tau/kit";
import { JsonFile, readSmallFile, runProgram, spawnProgram } from "tau/kit/host";
import { letEnd } from "./commands.ts";
import type { NewServer, Scope, Skill } from "./protocol.ts";
import { type Entry, type Listing, type Place, recordOf, serversIn, type Setup, writable, winners } from "./setup.ts";
import { forClaudeCode } from "./values.ts";

const COMMAND_DEADLINE_MS = 30_000;
const POLL_MS = 150;
const STATES = {
  connected: "connected",
  failed: "failed",
  pending: "failed",
  disabled: "off",
  "needs-auth": "needs-sign-in",
} as const;

/** The SDK has this method, but leaves it out of its types. */
type Session = Query & { mcpAuthenticate(name: string): Promise<{ authUrl?: string }> };

export class ClaudeSetup implements Setup {
  readonly skillsFolder: string;
  readonly #place: Place;
  readonly #folder: string;
  readonly #stateFile: string;

  constructor(place: Place) {
    const { env, home, project } = place;
    this.#place = place;
    this.#folder = env.CLAUDE_CONFIG_DIR || join(home, ".claude");
    this.#stateFile = join(env.CLAUDE_CONFIG_DIR || home, ".claude.json");
    this.skillsFolder = join(project ? join(project, ".claude") : this.#folder, "skills");
  }

  list(): Promise<Listing> {
    const { project, trusted } = this.#place;
    const problems: string[] = [];
    const state = this.#readState(problems);
    const own = project === undefined ? {} : recordOf(recordOf(state.projects)[project]);
    const off = [own.disabledMcpServers].flat();
    const entriesOf = (servers: [string, unknown][], scope: Scope, file: string): Entry[] =>
      servers.map(([name, config]) => {
        const isUsed = scope === "user" || trusted;
        const known = !isUsed ? "untrusted" : off.includes(name) ? "off" : "unchecked";
        return { name, config, scope, file, state: known, canSwitch: trusted, canRemove: isUsed };
      });
    const shared = project && join(project, ".mcp.json");
    const all = [
      ...entriesOf(Object.entries(recordOf(state.mcpServers)), "user", this.#stateFile),
      ...(shared ? entriesOf(serversIn(shared, problems), "project", shared) : []),
      ...entriesOf(Object.entries(recordOf(own.mcpServers)), "project", this.#stateFile),
    ];
    return Promise.resolve({ problems, entries: winners(all) });
  }

  async check({ entries, problems }: Listing): Promise<Listing> {
    // Claude Code would replace a state file that it cannot read.
    if (problems.some((problem) => problem.startsWith(this.#stateFile))) return { entries, problems };
    const statuses = await this.#inSession((session) =>
      this.#poll(session, (all) => all.every(({ status }) => status !== "pending"), 40_000),
    );
    const withStatus = (entry: Entry, { status, error, tools }: McpServerStatus): Entry => ({
      ...entry,
      state: STATES[status],
      tools: tools?.length,
      note: status === "pending" ? "It did not answer in time." : status === "failed" ? error : undefined,
    });
    const used = entries.filter(({ state }) => state !== "untrusted");
    const checked = entries.map((entry): Entry => {
      const found = statuses.find(({ name }) => name === entry.name);
      if (!used.includes(entry)) return entry;
      const note = "Claude Code ignored this entry, because it is invalid or a setting forbids it.";
      return found ? withStatus(entry, found) : { ...entry, state: "failed", note };
    });
    const common = { scope: "other", state: "unchecked", canSwitch: this.#place.trusted, canRemove: false } as const;
    const others = statuses
      .filter(({ name }) => used.every((entry) => entry.name !== name))
      .map((found) => withStatus({ ...common, name: found.name, config: found.config }, found));
    return { entries: [...checked, ...others], problems };
  }

  /** A project's new server is private to this user, so its secrets are not committed. */
  add(name: string, server: NewServer): Promise<void> {
    const input = JSON.stringify({ type: "url" in server ? "http" : "stdio", ...forClaudeCode(server) });
    return this.#run(["add-json", "--scope", this.#place.project ? "local" : "user", "--", name, "-"], input);
  }

  switch({ name }: Entry, on: boolean): Promise<void> {
    return this.#inSession(async (session) => {
      await session.toggleMcpServer(name, on).catch(async (error: unknown) => {
        // It also throws when the server is on now, but cannot connect.
        const now = (await session.mcpServerStatus()).find((server) => server.name === name);
        if (!on || !now || now.status === "disabled") throw error;
      });
    });
  }

  async remove({ name, scope, file = "" }: Entry): Promise<void> {
    if (file === this.#stateFile)
      return this.#run(["remove", "--scope", scope === "user" ? "user" : "local", "--", name]);
    JsonFile.edit(writable(this.#place, file), "json", (text, { mcpServers }) =>
      // Claude Code reports a file without `mcpServers` as an error.
      Object.keys(recordOf(mcpServers)).length === 1
        ? JsonFile.setIn(text, ["mcpServers"], {})
        : JsonFile.removeIn(text, ["mcpServers", name]),
    );
  }

  signIn({ name }: Entry, show: (address: string) => void): Promise<void> {
    return this.#inSession(async (session) => {
      const statusIn = (all: McpServerStatus[]) => all.find((server) => server.name === name)?.status;
      await this.#poll(session, (all) => statusIn(all) !== "pending");
      const { authUrl } = await session.mcpAuthenticate(name);
      if (authUrl) show(authUrl);
      await this.#poll(session, (all) => ["connected", "failed"].includes(statusIn(all) ?? "failed"));
    });
  }

  async skills(): Promise<Skill[]> {
    const { parse } = await import("yaml");
    const { cwd, trusted } = this.#place;
    const overrides = this.#settingsFiles().reduce<Record<string, unknown>>(
      (all, file) => ({ ...all, ...recordOf(readSettings(file).skillOverrides) }),
      {},
    );
    const skillsIn = (folder: string, scope: Scope): Skill[] =>
      globSync("*/SKILL.md", { cwd: folder }).map((found) => {
        const path = join(folder, found);
        const skill = { name: basename(dirname(path)), description: "", path, scope };
        try {
          const [, head = ""] = /^---\s*\n(.*?)^---/ms.exec(new TextDecoder().decode(readSmallFile(path))) ?? [];
          // Claude Code accepts front matter that is not valid YAML, and so does this level of the parser.
          const { name, description } = recordOf(parse(head, { logLevel: "silent" }));
          if (typeof name === "string") skill.name = name;
          skill.description =
            typeof description === "string" ? description : (/^description:(.*)/m.exec(head)?.[1] ?? "");
          return { ...skill, on: overrides[skill.name] !== "off" };
        } catch (error) {
          return { ...skill, on: true, problem: `It cannot be read: ${messageOf(error)}.` };
        }
      });
    return [
      ...skillsIn(join(this.#folder, "skills"), "user"),
      ...(trusted ? skillsIn(join(cwd, ".claude", "skills"), "project") : []),
    ];
  }

  switchSkill({ name }: Skill, on: boolean): Promise<void> {
    const file = writable(this.#place, this.#settingsFiles().at(-1) ?? "");
    const path = ["skillOverrides", name];
    const { trusted } = this.#place;
    return Promise.try(() =>
      JsonFile.edit(file, "json", (text) =>
        on && !trusted ? JsonFile.removeIn(text, path) : JsonFile.setIn(text, path, on ? "on" : "off"),
      ),
    );
  }

  /** Each wins over those before it. */
  #settingsFiles(): string[] {
    const { cwd, trusted } = this.#place;
    const own = trusted ? ["settings.json", "settings.local.json"].map((name) => join(cwd, ".claude", name)) : [];
    return [join(this.#folder, "settings.json"), ...own];
  }

  /** This file grows to many megabytes. */
  #readState(problems: string[]): Record<string, unknown> {
    try {
      return recordOf(JSON.parse(new TextDecoder().decode(readFileSync(this.#stateFile))));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // A syntax error's message would quote the file.
      if (code !== "ENOENT") problems.push(`${this.#stateFile} cannot be read: ${code ?? "it is not valid JSON"}.`);
      return {};
    }
  }

  async #run(command: string[], input?: string): Promise<void> {
    const { executable, args, env, cwd, signal } = this.#place;
    const options = { env, cwd, signal, input, deadlineMs: COMMAND_DEADLINE_MS };
    const { failure, how, stderr } = await runProgram([executable, ...args, "mcp", ...command], options);
    if (failure) throw new Error(`\`claude mcp ${command[0]}\` ${how}. ${stderr}`);
  }

  /** A session announces no change of a server's state until it has a prompt. */
  async #poll(
    session: Session,
    isDone: (all: McpServerStatus[]) => boolean,
    patienceMs = Infinity,
  ): Promise<McpServerStatus[]> {
    for (const start = Date.now(); ; await sleep(POLL_MS, undefined, { signal: this.#place.signal })) {
      const all = await session.mcpServerStatus();
      if (isDone(all) || Date.now() - start > patienceMs) return all;
    }
  }

  /** Runs a session that gets no prompt, runs no hook and is not stored. */
  async #inSession<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    const problems: string[] = [];
    this.#readState(problems);
    // Claude Code would replace the file.
    if (problems[0]) throw new Error(problems[0]);
    const { query } = await import("@anthropic-ai/claude-agent-sdk");
    const { executable, args: ownArgs, env, cwd, trusted } = this.#place;
    let started: ChildProcess | undefined;
    const session = query({
      prompt: new ReadableStream<never>(),
      options: {
        cwd,
        env,
        pathToClaudeCodeExecutable: executable,
        // The SDK would start a script through `node`, with the script's path first.
        spawnClaudeCodeProcess: ({ args, env: given }) => {
          const child = spawnProgram(executable, [...ownArgs, ...args.slice(args[0] === executable ? 1 : 0)], {
            cwd,
            env: given,
          });
          child.stderr.resume();
          return (started = child);
        },
        persistSession: false,
        settingSources: trusted ? ["user", "project", "local"] : ["user"],
        settings: { disableAllHooks: true },
        settingsDelivery: "initialize",
      },
    });
    try {
      return await work(session as Session);
    } finally {
      await letEnd(started);
      session.close();
    }
  }
}

function readSettings(file: string): Record<string, unknown> {
  try {
    return JsonFile.read(file, "json");
  } catch (error) {
    throw new Error(`${file} cannot be read: ${messageOf(error)}.`, { cause: error });
  }
}
