import { messageOf, readOnce, threadAt } from "tau/kit";
import type { Call, KitHost } from "../common/host-api.ts";
import { checkCall, isReadable, isWritable } from "./gate.ts";
import type { Placeholders } from "./placeholders.ts";
import { DAY_MS, prune } from "./pruning.ts";
import { blockedLinesIn, type BlockedReports } from "./reports.ts";
import type { SandboxEntry, SandboxRequest } from "./thread-folders.ts";
import { type SandboxDependencies, ThreadSandbox } from "./thread-sandbox.ts";

/** A thread's id has no space. */
const scratchKeyOf = (thread: string): string => `${thread} scratch`;

/** The sandboxes of all threads that have used one since the host started. */
export class Sandboxes {
  readonly #deps: SandboxDependencies;
  readonly #byThread = new Map<string, ThreadSandbox>();
  /** When each running turn's sandbox was opened. */
  readonly #turns = new Map<string, number>();
  #prunedAt = 0;

  constructor(
    host: KitHost,
    deps: { placeholders: Placeholders; reports: BlockedReports; state: string; built: string },
  ) {
    this.#deps = { ...deps, host };
    const closeAll = (): void => {
      process.off("exit", closeAll);
      for (const thread of this.#byThread.keys()) this.close(thread);
      deps.placeholders.removeAll();
    };
    host.signal.addEventListener("abort", closeAll);
    process.on("exit", closeAll);
  }

  open(request: SandboxRequest): Promise<SandboxEntry> {
    if (request.isScratch) return this.#openScratch(request);
    const sandbox = this.#byThread.get(request.thread) ?? new ThreadSandbox(this.#deps, request);
    this.#byThread.set(request.thread, sandbox);
    if (request.forTurn) {
      this.#turns.set(request.thread, Date.now());
      sandbox.actor.send({ type: "turn-started" });
    }
    return sandbox.open(request);
  }

  /** A thread has one scratch worktree at a time, so a request for another ends the earlier sandbox. */
  #openScratch(request: SandboxRequest): Promise<SandboxEntry> {
    const key = scratchKeyOf(request.thread);
    const known = this.#byThread.get(key);
    const isSame = known?.folder !== undefined && request.folders[0] === known.folder;
    if (!isSame) this.close(key);
    const sandbox = isSame ? known : new ThreadSandbox(this.#deps, request);
    this.#byThread.set(key, sandbox);
    return sandbox.open(request);
  }

  async check(call: Call): Promise<string | undefined> {
    const { host, reports } = this.#deps;
    const sandbox = this.#byThread.get(call.thread);
    const failure = await sandbox?.resume().catch(messageOf);
    return failure ?? checkCall(host.peer, call, sandbox, (line) => reports.add(call.thread, line));
  }

  /** macOS cannot tell whether a sandbox still has processes, so there it ends with its thread's runtime. */
  runtimeClosed(thread: string): void {
    if (process.platform === "darwin" && !this.#turns.has(thread)) this.close(thread);
  }

  #pruneDaily(): void {
    const { host, state } = this.#deps;
    if (Date.now() - this.#prunedAt < DAY_MS) return;
    this.#prunedAt = Date.now();
    const inUse = (): string[] => [...this.#byThread.values()].flatMap((sandbox) => sandbox.foldersInUse);
    prune(state, inUse).catch(host.logged("The sandbox's unused files could not be removed"));
  }

  /** Notes what the turn's commands say was blocked. The system itself keeps no such record. */
  async endTurn(thread: string): Promise<void> {
    const [sandbox, from] = [this.#byThread.get(thread), this.#turns.get(thread)];
    if (!sandbox || from === undefined) return;
    const { host, reports } = this.#deps;
    this.#turns.delete(thread);
    sandbox.network.turnEnded();
    sandbox.actor.send({ type: "turn-ended" });
    this.#pruneDaily();
    const { plan } = sandbox;
    if (!plan) return;
    const { items, info } = await readOnce(host.peer, threadAt(thread));
    const isProtected = (path: string, isMissing: boolean): boolean =>
      !(isMissing ? isReadable : isWritable)(plan, path, info.cwd);
    for (const item of items)
      if (item.kind === "tool" && item.action === "run" && item.at >= from && !item.byUser)
        for (const line of blockedLinesIn(item.text, isProtected)) reports.add(thread, line);
    await reports.endTurn(thread, from);
  }

  close(thread: string): void {
    const sandbox = this.#byThread.get(thread);
    this.#byThread.delete(thread);
    this.#turns.delete(thread);
    sandbox?.actor.send({ type: "close" });
    sandbox?.actor.stop();
    if (this.#byThread.has(scratchKeyOf(thread))) this.close(scratchKeyOf(thread));
  }
}
