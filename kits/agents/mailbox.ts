import pLimit from "p-limit";
import { readOnce, type Statechart, threadAt } from "tau/kit";
import type { Actor } from "xstate";
import type { Peer, ThreadInfo } from "../common/api.ts";
import type { mailboxMachine } from "./machine.ts";
import { isBusy, unlessGone } from "./place.ts";
import { type Report, REPORTS, type Store } from "./records.ts";
import { REPORT_PROMPT } from "./report-format.ts";
import { promptWith } from "./words.ts";

/** Within the host's limit on a tool's result. */
const RESULT_LENGTH = 42_000;
const PROMPT_LENGTH = 200_000;

export interface MailboxOptions {
  readonly peer: Peer;
  readonly store: Store;
}

function turnOf({ phase, startedAt, turnPrompt }: ThreadInfo): string | undefined {
  return phase && `${startedAt} ${turnPrompt}`;
}

/** Returns the first reports that fit, and at least one. */
function fitting(reports: readonly Report[], length: number): Report[] {
  let room = length;
  return reports.filter(({ text }, at) => (room -= text.length) >= 0 || at === 0);
}

/**
 * Gets each report to one parent exactly once. As a prompt, it has a stored id, which the host accepts only once. As a
 * tool's result, it is kept until that turn is over and the transcript is seen to hold it.
 */
export class Mailbox implements Statechart.EffectsOf<typeof mailboxMachine> {
  readonly #actor: Actor<typeof mailboxMachine>;
  /** A parent that was told to stop is not woken, even if it had no turn to stop. */
  hushed = false;
  readonly #parent: string;
  readonly #options: MailboxOptions;
  readonly #reports = new Map<string, Report>();
  /** A tool call and a delivery must not both take a report. */
  readonly #alone = pLimit(1);
  #wait: { readonly key: string; readonly ending: AbortController } | undefined;
  #watchAgain: (() => void) | undefined;

  constructor(parent: string, actor: Actor<typeof mailboxMachine>, options: MailboxOptions) {
    this.#parent = parent;
    this.#actor = actor;
    this.#options = options;
  }

  watchParent(seen: (event: { type: "parent.rested" }) => void): () => void {
    const watch = this.#options.peer.watch(threadAt(this.#parent));
    let wasBusy = true;
    this.#watchAgain = () => watch.retry();
    watch.subscribe(() => {
      const busy = watch.current.status !== "ready" || isBusy(watch.current.state);
      if (wasBusy && !busy) seen({ type: "parent.rested" });
      wasBusy = busy;
    });
    return () => watch.close();
  }

  deliver(): Promise<void> {
    return this.#alone(() => this.#deliver());
  }

  /** The reports that have not been delivered. */
  get unread(): Report[] {
    return [...this.#reports.values()].filter(({ handed, prompt }) => !handed && !prompt);
  }

  keep(report: Report): void {
    this.#reports.set(report.id, report);
  }

  /** The parent has gone on, perhaps from a stop or from the trash. */
  wake(): void {
    this.hushed = false;
    this.#watchAgain?.();
    this.#actor.send({ type: "parent.rested" });
  }

  /** Resolves once what is under way has arrived. */
  async settled(): Promise<void> {
    await this.#alone(() => {});
  }

  /** A runtime that has given up on a long call repeats it. The signal ends the earlier call. */
  beginWait(key: string): AbortSignal {
    if (this.#wait?.key === key) this.#wait.ending.abort(new Error("A later call has taken this one's place."));
    this.#wait = { key, ending: new AbortController() };
    return this.#wait.ending.signal;
  }

  /** Takes back the reports that an earlier turn was given but did not store. */
  async check(): Promise<void> {
    await this.#alone(async () => this.#check((await readOnce(this.#options.peer, threadAt(this.#parent))).info));
  }

  /** For the result of the parent's running tool call, which must end with `receipt`. */
  hand(agents: readonly string[], receipt: string): Promise<Report[]> {
    return this.#alone(async () => {
      const turn = turnOf((await readOnce(this.#options.peer, threadAt(this.#parent))).info) ?? "";
      const wanted = this.unread.filter(({ agent }) => agents.includes(agent));
      const handed = fitting(wanted, RESULT_LENGTH);
      for (const report of handed) await this.#put({ ...report, handed: { turn, receipt } });
      return handed;
    });
  }

  /** The parent has been deleted or, with `agent`, that one of its agents. */
  clear(agent?: string): Promise<void> {
    const isDeleted = (report: Report): boolean => agent === undefined || report.agent === agent;
    return this.#alone(() => this.#drop([...this.#reports.values()].filter(isDeleted)));
  }

  async #deliver(): Promise<void> {
    const { peer } = this.#options;
    const parent = await readOnce(peer, threadAt(this.#parent)).catch(unlessGone);
    if (!parent || isBusy(parent)) return;
    await this.#check(parent.info);
    if ((parent.info.outcome?.kind ?? "completed") !== "completed") return;
    while (!this.hushed) {
      // A prompt that has an id already may have been accepted, so no report is added to it.
      const prompt = this.#reports.values().find((report) => report.prompt)?.prompt ?? (await this.#address());
      if (prompt === undefined) return;
      const reports = [...this.#reports.values()].filter((report) => report.prompt === prompt);
      await peer.ask(threadAt(this.#parent), "prompt", { text: promptWith(reports), unattended: true }, prompt);
      await this.#drop(reports);
    }
  }

  /** Stores which reports the next prompt holds. Gives its id. */
  async #address(): Promise<string | undefined> {
    const reports = fitting(this.unread, PROMPT_LENGTH);
    const prompt = reports[0] && REPORT_PROMPT + reports[0].id;
    for (const report of reports) await this.#put({ ...report, prompt });
    return prompt;
  }

  async #check(info: ThreadInfo): Promise<void> {
    const due = [...this.#reports.values()].filter(({ handed }) => handed && handed.turn !== turnOf(info));
    for (const [text, reports] of Map.groupBy(due, ({ handed }) => handed?.receipt ?? "")) {
      const found = await this.#options.peer.ask(threadAt(this.#parent), "find", { text });
      if (found.length > 0) await this.#drop(reports);
      else for (const report of reports) await this.#put({ ...report, handed: undefined });
    }
  }

  async #put(report: Report): Promise<void> {
    await this.#options.store.write(REPORTS + report.id, report);
    this.#reports.set(report.id, report);
  }

  async #drop(reports: readonly Report[]): Promise<void> {
    for (const { id } of reports) {
      await this.#options.store.write(REPORTS + id, undefined);
      this.#reports.delete(id);
    }
    if (this.#reports.size === 0) this.#actor.send({ type: "mailbox.emptied" });
  }
}
