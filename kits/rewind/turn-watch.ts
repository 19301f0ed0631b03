// What only shows while a turn runs: its processes, its open questions, and what the user does in Tau's terminal.
import { ProcessTag } from "tau/kit/host";
import { isWithinSpans, type Span, withoutSpans } from "./attribution.ts";

/** Processes are listed this often, so one may have lived this much longer than it was seen. */
export const SAMPLE_MS = 250;
/** A key that saves a file or runs a quick command has done so within this time. */
const AFTER_KEY_MS = 1000;
/** The answer reaches the agent about as soon as this kit hears of it. */
const ANSWER_DELAY_MS = 200;

type OpenSpan = { from: number; to: number };

export class TurnWatch {
  readonly terminal: OpenSpan[] = [];
  readonly #questions: OpenSpan[] = [];
  /** When each of the runtime's processes was seen. Its own, which were there before any tool ran, are left out. */
  readonly #processes = new Map<number, OpenSpan>();
  readonly #runtimeOwn: ReadonlySet<number>;
  readonly #inherited: ReadonlySet<number>;
  /** For each terminal in use, by its process tag: the processes that it had before. */
  readonly #shells = new Map<string, Promise<Set<number>>>();
  #terminalSeenTo = 0;

  /** `inherited` are the processes that the thread's earlier turns left running. */
  constructor(running: readonly number[], inherited: ReadonlySet<number>) {
    this.#inherited = inherited;
    this.#runtimeOwn = new Set(running).difference(inherited);
    this.sawProcesses(running);
  }

  get hasSeenProcesses(): boolean {
    return this.#processes.size > 0;
  }

  sawProcesses(pids: readonly number[], now = Date.now()): void {
    for (const pid of pids)
      if (!this.#runtimeOwn.has(pid))
        this.#processes.set(pid, { from: this.#processes.get(pid)?.from ?? now, to: now });
  }

  sawStatus(isAsking: boolean, now = Date.now()): void {
    const open = this.#questions.find(({ to }) => to === Infinity);
    if (isAsking && !open) this.#questions.push({ from: now, to: Infinity });
    if (!isAsking && open) open.to = now - ANSWER_DELAY_MS;
  }

  /** With `isNew`, all of that terminal's processes are the user's command. */
  terminalUsed(tag: string, at: number, isNew: boolean): void {
    this.#extendTerminal(at, at + AFTER_KEY_MS);
    if (!this.#shells.has(tag))
      this.#shells.set(tag, isNew ? Promise.resolve(new Set()) : ProcessTag.list(tag).then((pids) => new Set(pids)));
  }

  /** Returns whether the user has just stopped using the terminals, so that it is time to see what has changed. */
  async sampleTerminals(): Promise<boolean> {
    for (const [tag, earlier] of this.#shells) {
      const [before, pids] = await Promise.all([earlier, ProcessTag.list(tag)]);
      if (pids.some((pid) => !before.has(pid))) this.#extendTerminal(Date.now(), Date.now() + 2 * SAMPLE_MS);
    }
    const until = this.terminal.at(-1)?.to ?? 0;
    if (until <= this.#terminalSeenTo || Date.now() < until) return false;
    this.#terminalSeenTo = until;
    return true;
  }

  /** Takes the waits for an answer out of the commands' times, and adds the lives of the processes that they started. */
  withProcesses(commands: readonly Span[]): { spans: Span[]; leftRunning: Set<number> } {
    const spans = withoutSpans(commands, this.#questions).map(({ from, to }) => ({ from, to: to + SAMPLE_MS }));
    const leftRunning = new Set<number>();
    // In the order of their appearance, since one process may have started the next.
    for (const [pid, { from, to }] of this.#processes) {
      if (!this.#inherited.has(pid) && ![from, from - SAMPLE_MS].some((at) => isWithinSpans(spans, at))) continue;
      spans.push({ from: from - SAMPLE_MS, to: to + SAMPLE_MS });
      leftRunning.add(pid);
    }
    // A turn without a command is responsible only for its edits.
    return { spans: commands.length > 0 ? spans : [], leftRunning };
  }

  #extendTerminal(from: number, to: number): void {
    const last = this.terminal.at(-1);
    if (last && from <= last.to + SAMPLE_MS) last.to = Math.max(last.to, to);
    else this.terminal.push({ from: from - 20, to });
  }
}
