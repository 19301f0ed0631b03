// Tells the commands that an agent has left running from the processes of its runtime, so that they can outlive it.
// Every agent starts a command in a session of its own, and keeps its MCP servers and other helpers in the worker's.
import type { BackgroundCommand } from "../../machines/protocol/kit-services.ts";
import { recordGroup } from "./process-groups.ts";
import { commandLinesOf, ON_MAC, processIds, type ProcessInfo, readProcessTable, taggedIn } from "./process-table.ts";
import { killTagged } from "./process-tags.ts";
import { listTagged } from "./tagged-processes.ts";

const GROUP_WATCH_MS = 1000;

interface Owner {
  readonly thread: string;
  readonly cwd: string;
}

export interface Command {
  /** Those that were not started by another of them come first. */
  readonly pids: number[];
  /** The runtime's process that started it and still holds its input and output. */
  readonly heldBy?: number;
}

/** Groups a runtime's processes into commands. `own` are the ids that were in use before its first turn. */
export function commandsIn(processes: readonly ProcessInfo[], worker: number, own: ReadonlySet<number>): Command[] {
  const isRuntime = ({ pid, session }: ProcessInfo): boolean => session === worker || own.has(pid) || own.has(session);
  const runtime = new Set(processes.filter(isRuntime).map(({ pid }) => pid));
  const byId = new Map(processes.filter(({ pid }) => !runtime.has(pid)).map((row) => [row.pid, row]));
  const ancestry = (row: ProcessInfo): ProcessInfo[] => {
    const parent = byId.get(row.parent);
    return parent ? [...ancestry(parent), row] : [row];
  };
  const lines = [...byId.values()].map(ancestry).toSorted((a, b) => a.length - b.length);
  return [...Map.groupBy(lines, ([root]) => root?.session).values()].map((group) => ({
    pids: group.flatMap((line) => line.at(-1)?.pid ?? []),
    heldBy: group.map(([root]) => root?.parent ?? 0).find((parent) => runtime.has(parent)),
  }));
}

/** The runtimes that have had a turn, for as long as anything of them runs. */
const tracked = new Map<RuntimeProcesses, Owner>();

/** The runtimes that are in a turn. */
const working = new Set<RuntimeProcesses>();
let groupWatch: NodeJS.Timeout | undefined;

/**
 * An agent's program does not say which shells it starts, and on macOS a shell that has lost its parent cannot be
 * recognized. So during a turn the process table is read, which records their groups while the parent is there.
 */
function watchGroups(runtime: RuntimeProcesses, isWorking: boolean): void {
  if (isWorking) working.add(runtime);
  else working.delete(runtime);
  if (working.size === 0) {
    clearInterval(groupWatch);
    groupWatch = undefined;
  } else if (ON_MAC) groupWatch ??= setInterval(() => void listTagged(""), GROUP_WATCH_MS).unref();
}

/** One worker of a runtime, with all that it has started. */
export class RuntimeProcesses {
  readonly tag: string;
  isKilled = false;
  readonly #worker: number;
  /** The process ids that were in use before the first turn. */
  #own: ReadonlySet<number> | undefined;
  /** During a turn, the process ids that were in use before it. */
  #beforeTurn: ReadonlySet<number> | undefined;

  /** With `isShared`, other runtimes are in the same worker, whose own group then has another tag. */
  constructor(tag: string, worker = 0, { isShared = false } = {}) {
    this.tag = tag;
    this.#worker = worker;
    if (!isShared) recordGroup(worker, tag);
  }

  beginTurn(owner: Owner): void {
    this.#beforeTurn ??= new Set(processIds());
    this.#own ??= this.#beforeTurn;
    tracked.set(this, owner);
    watchGroups(this, true);
  }

  /** A turn that was stopped takes its commands with it. */
  endTurn(stopped: boolean): void {
    if (stopped && this.#beforeTurn)
      killTagged(this.tag, undefined, (processes) =>
        this.commands(processes).flatMap((command) => (this.isOfTurn(command) ? command.pids : [])),
      );
    this.#beforeTurn = undefined;
    watchGroups(this, false);
  }

  /** Whether a command of an earlier turn could end if the runtime did. */
  holdsCommands(): boolean {
    if (!this.#own) return false;
    const commands = this.commands(taggedIn(readProcessTable(), this.tag));
    return commands.some((command) => command.heldBy !== undefined && !this.isOfTurn(command));
  }

  /** Kills the runtime and the commands of an unfinished turn. `root` is the worker, if that is still alive. */
  kill(root: number | undefined): void {
    this.isKilled = true;
    let kept = new Set<number>();
    killTagged(this.tag, root, (processes) => {
      kept = new Set(this.commands(processes).flatMap((command) => (this.isOfTurn(command) ? [] : command.pids)));
      return processes.map(({ pid }) => pid).filter((pid) => !kept.has(pid));
    });
    this.#beforeTurn = undefined;
    watchGroups(this, false);
    if (kept.size === 0) tracked.delete(this);
  }

  commands(processes: readonly ProcessInfo[]): Command[] {
    return this.#own ? commandsIn(processes, this.#worker, this.#own) : [];
  }

  isOfTurn({ pids }: Command): boolean {
    const before = this.#beforeTurn;
    return before !== undefined && !pids.some((pid) => before.has(pid));
  }
}

/** The tags of a thread's runtime, and of its earlier ones whose commands still run. */
export function processTagsOf(thread: string): string[] {
  return [...tracked].flatMap(([{ tag }, owner]) => (owner.thread === thread ? tag : []));
}

export function listBackgroundCommands(): BackgroundCommand[] {
  const table = tracked.size > 0 ? readProcessTable() : [];
  const found = [...tracked].flatMap(([runtime, owner]) => {
    const processes = taggedIn(table, runtime.tag);
    // A live runtime in a shared worker has no process between its commands.
    if (processes.length === 0 && runtime.isKilled) tracked.delete(runtime);
    return runtime.commands(processes).map((command) => ({ ...owner, ...command, inTurn: runtime.isOfTurn(command) }));
  });
  const lines = commandLinesOf(found.flatMap(({ pids }) => pids));
  return found.map((command) => ({ ...command, commandLines: lines.splice(0, command.pids.length) }));
}
