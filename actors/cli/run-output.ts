// What `tau run` prints about a turn without `--json`.
import type { TurnProgress } from "../../machines/client/transcript/turn-follower.ts";
import type { Statuses } from "../../machines/protocol/kit-status.ts";
import type { PromptFate, Settled, ThreadView } from "../../machines/protocol/thread.ts";
import { formatTime, oneLine, tell, write } from "./output.ts";

/** Prints the answer's text to standard output, and everything else to standard error. */
export class PlainPrinter {
  #lastItem: string | undefined;
  #lineOpen = false;
  lastNotice: string | undefined;

  print(progress: TurnProgress): void {
    if (progress.type === "text") {
      if (this.#lastItem !== undefined && this.#lastItem !== progress.item) write(this.#lineOpen ? "\n\n" : "\n");
      write(progress.text);
      this.#lastItem = progress.item;
      this.#lineOpen = !progress.text.endsWith("\n");
    } else if (progress.type === "tool-started")
      this.say(`${progress.name}: ${oneLine(progress.subject).slice(0, 200)}`);
    else if (progress.type === "tool-ended" && progress.status !== "done")
      this.say(`${progress.name}: ${progress.denied ? "denied" : progress.status}`);
    else if (progress.type === "discarded") this.say("The reply above is incomplete.");
    else if (progress.type === "notice") this.say((this.lastNotice = progress.text));
  }

  endLine(): void {
    if (this.#lineOpen) write("\n");
    this.#lineOpen = false;
  }

  say(text: string): void {
    this.endLine();
    tell(text);
  }
}

/** Finds what kits have reported about a thread since a run began. */
export class StatusChanges {
  readonly #first: Statuses;
  readonly #told: Statuses;

  constructor(first: Statuses = {}) {
    this.#first = first;
    this.#told = { ...first };
  }

  advance(statuses: Statuses = {}): [string, Statuses[string]][] {
    const changed = Object.entries(statuses).filter(([name, { at }]) => at > (this.#told[name]?.at ?? 0));
    for (const [name, status] of changed) this.#told[name] = status;
    return changed;
  }

  /** The names of those that are as they were before the run, and so say nothing about it. */
  untouched(statuses: Statuses = {}): string[] {
    return Object.keys(statuses).filter((name) => statuses[name]?.at === this.#first[name]?.at);
  }
}

/** Names a thread in a command that the user is told to run. */
export function threadArguments(thread: string, hostName: string | undefined): string {
  return hostName === undefined ? thread : `${thread} --machine ${JSON.stringify(hostName)}`;
}

export function explainSettled(
  { outcome, reason }: Settled,
  ...about: [info: ThreadView["info"], said: string | undefined, hostName: string | undefined]
): string | undefined {
  return outcome ? explain(outcome, ...about) : reason;
}

export function explain(
  fate: PromptFate,
  { id: thread, lost }: ThreadView["info"],
  said: string | undefined,
  hostName: string | undefined,
): string | undefined {
  const reason = fate.reason && !said?.includes(fate.reason) ? ` ${fate.reason}` : "";
  const target = threadArguments(thread, hostName);
  const resume = `\`tau resume ${target}\``;
  switch (fate.kind) {
    case "completed":
      return undefined;
    case "stopped":
      return "The turn was stopped.";
    case "withdrawn":
      return "The prompt was removed from the queue.";
    case "held":
      if (lost)
        return `The prompt has not run.${reason} \`tau resume ${target} --from-transcript\` continues from Tau's own transcript.`;
      return `The prompt has not run.${reason} It is held in the queue; ${resume} releases it.`;
    case "limited":
      return `The provider's limit stopped the turn${fate.resetsAt ? `, until ${formatTime(fate.resetsAt)}` : ""}.${reason} ${resume} continues it.`;
    case "interrupted":
      return `The turn was interrupted.${reason} ${resume} continues it.`;
    default:
      return `The turn failed.${reason}`;
  }
}
