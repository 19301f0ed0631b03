// The real host core and the real kits that run jobs, in one process, on real repositories and session files.
// It can crash before or after any step of a job, and before or after any write to the store.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished, vi } from "vitest";
import { AttachmentStore } from "../../actors/host/attachments.ts";
import { HostCore } from "../../actors/host/core.ts";
import { directoryForKits } from "../../actors/host/platform/kit-directory.ts";
import { KitRecords } from "../../actors/host/platform/records.ts";
import { Database } from "../../actors/host/store/database.ts";
import { migrate } from "../../actors/host/store/migrations.ts";
import { ThreadTable } from "../../actors/host/store/thread-table.ts";
import { runPart } from "../../actors/kit/run-part.ts";
import { appendEntries } from "../../actors/pi/journal/append.ts";
import { piJournal } from "../../actors/pi/journal/journal.ts";
import { realClock } from "../../actors/system/clock.ts";
import { isFolder, resolveFolder } from "../../actors/system/folders.ts";
import type { HostActivity } from "../../actors/system/host-activity.ts";
import { defaultSettings } from "../../machines/host/settings.ts";
import type { Address, MessageType, PayloadOf, Peer, Protocol, ReplyOf } from "../../machines/protocol/actor.ts";
import { part } from "../../machines/protocol/kit-part.ts";
import { memoryChannels } from "../../transports/memory.ts";
import { pair } from "../../transports/pair.ts";
import { scratchFolder } from "../support/scratch.ts";
import { Life } from "./life.ts";

const KITS = import.meta.glob("../../kits/{files,landing,race,recovery,review,rewind,workspace}/host.ts", {
  import: "default",
});
const never = new Promise<never>(() => {});

const isWriting = () => process.getActiveResourcesInfo().some((kind) => /^(FSReq|CloseReq|ProcessWrap)/.test(kind));

export interface ToolCall {
  readonly name: string;
  readonly input: object;
  readonly run: () => unknown;
}

export class JobHost {
  readonly home = realpathSync(scratchFolder());
  readonly state = join(this.home, ".tau/state");
  readonly root: string;
  readonly env: NodeJS.ProcessEnv = { HOME: this.home, PATH: "/usr/local/bin:/usr/bin:/bin", GIT_CONFIG_NOSYSTEM: "1" };
  readonly machine = { clock: realClock as never, database: new Database(":memory:"), diskFull: false, writes: 0 };
  readonly journal = piJournal({ agentDir: this.home, sessionsDir: join(this.home, "sessions") });
  readonly table = new ThreadTable(this.machine.database);
  readonly logged: string[] = [];
  /** What hosts on other state folders are doing. */
  others: HostActivity[] = [];
  kitSettings: Record<string, unknown> = {};
  /** The kits that cannot start. */
  readonly switchedOff = new Set<string>();
  /** The process ids that any thread's runtime has. */
  processes: number[] = [];
  /** Actors that take the place of kits, by their ids. */
  readonly standIns: Record<string, unknown> = {};
  life!: Life;
  core!: HostCore;
  #kits = new Map<string, Promise<{ peer: Peer; actorAt: (path: string) => any; close: () => void }>>();
  #directoryFor!: ReturnType<typeof directoryForKits>;

  constructor(projectName = "project") {
    this.root = join(this.home, projectName);
    vi.stubEnv("HOME", this.home);
    migrate(this.machine.database);
    this.write(
      { ".gitconfig": "[user]\nname=Test\nemail=test@example.invalid\n[init]\ndefaultBranch=main\n" },
      this.home,
    );
    mkdirSync(this.root);
    this.git("init", "-q");
    this.start();
    onTestFinished(async () => {
      await this.crash();
      vi.unstubAllEnvs();
    });
  }

  sh = (script: string, cwd = this.root) =>
    execFileSync("bash", ["-ec", script], { cwd, env: this.env, encoding: "utf8", stdio: "pipe" });

  git = (...args: string[]) =>
    execFileSync("git", args, { cwd: this.root, env: this.env, stdio: "pipe" }).toString("latin1");

  write = (files: Record<string, string | Buffer>, folder = this.root, mode?: number) => {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content, { mode });
    }
  };

  /** Every file, link and folder with its permissions and contents. */
  listing = (cwd = this.root) =>
    this.sh("find . -name .git -prune -o -printf '%y %m %p %l\\n' -type f -exec sha1sum {} + | sort", cwd);

  start(fuse = Infinity): void {
    const life = (this.life = new Life(this.machine));
    life.fuse = fuse;
    const runtime = {
      id: "pi",
      label: "Pi",
      steers: true,
      journal: this.journal,
      launch: () => ({ prepare: () => never, stop() {}, kill: async () => {} }),
    };
    const hooks = {
      additionsFor: async () => ({ tools: [], piParts: [], policy: { network: "any" } }),
      policy: async () => ({ network: "any" }),
      variables: async () => ({}),
      notifyObservers: (observed: object) => void this.tell(observed),
      runJobStep: async (kit: string, call: never) => {
        if (!life.step()) await never;
        await (await this.kit(kit)).peer.ask(part, "run-step", call);
        if (!life.step()) await never;
      },
    };
    const world: any = {
      database: life.database,
      clock: life.clock,
      runtimes: { get: () => runtime, values: () => [runtime], default: "pi", settled: async () => {} },
      settings: () => ({ ...defaultSettings(0), kitSettings: this.kitSettings }),
      attachments: new AttachmentStore(join(this.state, "attachments")),
      isFolder,
      otherHosts: { publish() {}, read: () => this.others },
      inspect() {},
      kits: hooks,
      kitAt: async (id: string) => (await this.kit(id)).actorAt(""),
      connectMcp: () => ({ entry: { url: "", token: "" }, revoke() {} }),
      logError: (message: string, error: unknown) => life.dead || this.logged.push(`${message}: ${String(error)}`),
    };
    const pathOf = (id: string) => join(this.state, "trash", id);
    this.core = new HostCore({
      world,
      index: { catchUp: async () => {}, search: async () => [] },
      bin: { retentionMs: Infinity, pathOf, empty: (id) => rm(pathOf(id), { force: true }) },
      resolveFolder,
      escalate: (error) => this.logged.push(String(error)),
    });
    this.#kits = new Map();
    this.#directoryFor = directoryForKits({
      world,
      hooks,
      jobs: this.core.jobs,
      core: this.core.directory,
      kits: () => ({
        linkTo: (id: string) => this.kit(id),
        isBundled: () => true,
        actorAt: async (id: string) => this.standIns[id] ?? (await this.kit(id)).actorAt(""),
      }),
      setStatus: (kit: string, change: never) => this.core.setStatus(kit, change),
      records: new KitRecords(world.database),
      environment: async () => this.env,
      processes: ({ threads }: { threads: string[] }) => threads.map(() => this.processes),
      piAgentDir: join(this.home, ".pi"),
      stateFolder: this.state,
      builtFolder: join(this.home, "built"),
      "is-trusted": () => true,
    } as never);
    this.core.start();
  }

  async crash(): Promise<void> {
    this.life.end();
    this.core.jobs.dispose();
    this.core.loaded.dispose();
    for (const kit of await Promise.allSettled(this.#kits.values())) if (kit.status === "fulfilled") kit.value.close();
  }

  /** A real crash also ends file operations and child processes. Here they have to finish before the next host starts. */
  async crashCompletely(): Promise<void> {
    await this.crash();
    for (let quiet = 0; quiet < 2; await sleep(1)) quiet = isWriting() ? 0 : quiet + 1;
  }

  /** Starts the kit's host part on first use. */
  kit(id: string) {
    const start = async () => {
      const [near, far] = memoryChannels();
      const load = KITS[`../../kits/${id.replace("tau.", "")}/host.ts`]!;
      const { actorAt } = runPart(far, { load, threw: (error) => this.logged.push(String(error)), closed() {} });
      const directory = this.#directoryFor(id, ["files", "subprocess", "threads:write"]);
      const peer = pair(near, { directory, failed() {}, closed() {} });
      await peer.ask(part, "start", { id });
      return { peer, actorAt, close: () => near.close() };
    };
    if (this.switchedOff.has(id)) return Promise.reject(new Error(`The kit ${id} is not on.`));
    if (!this.#kits.has(id)) this.#kits.set(id, start());
    return this.#kits.get(id)!;
  }

  async tell(observed: any): Promise<void> {
    await Promise.allSettled(
      [...this.#kits.values()].map(async (kit) => (await kit).peer.ask(part, "notify-observers", { observed })),
    );
  }

  /** As a client asks, but without the receipt that would answer a repeat before it reaches the job. */
  ask = async <P extends Protocol, T extends MessageType<P>>(
    { path, protocol }: Address<P>,
    type: T,
    payload: PayloadOf<P, T>,
    id: string = crypto.randomUUID(),
  ): Promise<ReplyOf<P, T>> => {
    const [, kit, rest = ""] = /^kit\/([^/]+)\/?(.*)/.exec(path) ?? [];
    const served = kit ? (await this.kit(kit)).actorAt(rest) : await this.core.directory(path);
    return served.handlers[type](protocol.messages[type]!.payload.parse(payload), { id });
  };

  /** Resolves once no job is stored or running, or the host has crashed. */
  async settled(): Promise<void> {
    await this.untilCrash(this.core.jobs.drain());
  }

  async untilCrash(work: Promise<unknown>): Promise<void> {
    let isOver = false;
    void Promise.allSettled([work]).then(() => (isOver = true));
    // oxlint-disable-next-line no-unmodified-loop-condition
    while (!isOver && !this.life.dead) await sleep(2);
  }

  get storedJobs(): number {
    return this.machine.database.all("SELECT id FROM jobs").length;
  }

  addThread(cwd = this.root, id: string = crypto.randomUUID(), parent?: string): string {
    const journal = this.journal.create({ id, cwd });
    this.table.add({ id, runtime: "pi", journal, cwd, title: id, updatedAt: Date.now(), access: "read-only", parent });
    return id;
  }

  /** Another repository, beside the project. */
  repository(name: string, script: string): string {
    this.sh(`git init -q ${name}; cd ${name}; ${script}`, this.home);
    return join(this.home, name);
  }

  transcript(thread: string): string[] {
    const journal = this.table.get(thread)?.journal;
    return journal && existsSync(journal)
      ? this.journal.latest(journal).items.map(({ kind, text }) => `${kind}: ${text}`)
      : [];
  }

  /** A turn as Pi would record it. A function among the steps runs between the tool calls, as somebody else's doing. */
  async turn(thread: string, ...steps: (ToolCall | (() => unknown))[]): Promise<void> {
    const { journal, cwd, addedFolders } = this.table.get(thread)!;
    const { peer } = await this.kit("tau.rewind");
    const turn = crypto.randomUUID();
    const add = (message: object, more = {}) => appendEntries(journal, [{ type: "message", message, ...more }]);
    add({ role: "user", content: "Do it" }, { tauPrompt: turn });
    await peer.ask(part, "begin-turn", { thread, turn, cwd, addedFolders, title: "Do it" });
    for (const step of steps) {
      if (typeof step === "function") await step();
      else {
        const id = crypto.randomUUID();
        add({ role: "assistant", content: [{ type: "toolCall", id, name: step.name, arguments: step.input }] });
        await peer.ask(part, "before-tool", { thread });
        await step.run();
        add({ role: "toolResult", toolCallId: id, content: [] });
        await this.tell({ type: "tool-ended", thread });
      }
    }
    this.core.loaded.get(thread)?.changedOutside();
    await peer.ask(part, "end-turn", { thread });
  }

  bash = (command: string, cwd = this.root): ToolCall => ({
    name: "bash",
    input: { command },
    run: () => this.sh(command, cwd),
  });

  edit = (path: string, text: string): ToolCall => ({
    name: "write",
    input: { path },
    run: () => this.write({ [path]: text }),
  });

  /** A race whose entrants have each run a command in a worktree, and have been judged. */
  async race(...commands: string[]): Promise<{ id: string; folders: string[]; threads: string[] }> {
    const id = crypto.randomUUID();
    const base = this.git("rev-parse", "HEAD").trim();
    const threads = commands.map((_, at) => `race-${id}-${at + 1}`);
    const works = [];
    for (const [at, thread] of threads.entries()) {
      const cwd = await this.worktree(thread);
      this.addThread(cwd, thread);
      const index = `export GIT_INDEX_FILE=${this.home}/${thread}`;
      const tree = this.sh(`${commands[at]}; ${index}; git read-tree HEAD; git add -A; git write-tree`, cwd).trim();
      works.push({
        cwd,
        seen: [tree],
        seenAt: Date.now(),
        commit: this.git("commit-tree", "-p", base, "-m", "Work", tree).trim(),
      });
    }
    const blank = { runtime: "pi", stage: "judged", output: "", answer: "", workMs: 0, cost: 0, files: [] };
    const entrants = threads.map((thread, at) => ({ ...blank, thread, label: `Entrant ${at + 1}` }));
    const shown = { id, cwd: this.root, title: "Race", at: Date.now(), base, check: "", entrants };
    const stored = { shown, root: this.root, prompt: { text: "Race" }, works };
    new KitRecords(this.machine.database).store("tau.race", `race/${id}`, JSON.stringify(stored));
    return { id, threads, folders: works.map(({ cwd }) => cwd) };
  }

  async worktree(...args: Parameters<JobHost["emptyWorktree"]>): Promise<string> {
    const cwd = await this.emptyWorktree(...args);
    await (await this.kit("tau.workspace")).actorAt("").handlers["prepare-folder"]({ cwd });
    return cwd;
  }

  /** As it is when its thread's start is acknowledged. */
  async emptyWorktree(thread = "t", more: { cwd?: string; base?: string } = {}): Promise<string> {
    const { cwd = this.root, base } = more;
    const served = (await this.kit("tau.workspace")).actorAt("");
    const made = await served.handlers["make-folder"]({ thread, cwd, text: "Fix it", choice: base ? { base } : {} });
    return made.cwd;
  }
}
