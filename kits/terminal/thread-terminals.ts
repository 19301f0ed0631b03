import { Refusal } from "tau/kit";
import { Feed } from "tau/kit/host";
import type { Split, TerminalInfo } from "./protocol.ts";
import type { Launch } from "./shell-protocol.ts";
import { startTerminal, type Terminal, type TerminalHost, titleFor } from "./terminal.ts";

const MAX_TERMINALS = 32;

/** The list with a new terminal in it: in a tab of its own, or next to the one that it splits. */
export function placed(
  terminals: readonly TerminalInfo[],
  added: Omit<TerminalInfo, "tab" | "column">,
  split?: Split,
): TerminalInfo[] {
  const other = terminals.find(({ id }) => id === split?.of);
  if (!other) return [...terminals, { ...added, tab: added.id, column: added.id }];
  const isBelow = split?.side === "below";
  const after = isBelow ? terminals.indexOf(other) : terminals.findLastIndex(({ column }) => column === other.column);
  return terminals.toSpliced(after + 1, 0, { ...added, tab: other.tab, column: isBelow ? other.column : added.id });
}

export class ThreadTerminals {
  readonly feed = new Feed<TerminalInfo[], TerminalInfo[]>(() => this.list);
  readonly running = new Map<string, Terminal>();
  list: TerminalInfo[] = [];
  /** The device that opened each. */
  readonly #openers = new Map<string, string | undefined>();
  readonly #host: TerminalHost;

  constructor(host: TerminalHost) {
    this.#host = host;
  }

  open(launch: Launch, opener: string | undefined, split?: Split): string {
    if (this.list.length >= MAX_TERMINALS)
      throw new Refusal("busy", `A thread can have up to ${MAX_TERMINALS} terminals. Close one first.`);
    const id = crypto.randomUUID();
    const terminal = startTerminal(this.#host, id, launch, {
      changed: (changes) => this.#show(this.list.map((info) => (info.id === id ? { ...info, ...changes } : info))),
      closed: () => {
        this.running.delete(id);
        this.#openers.delete(id);
        this.#show(this.list.filter((info) => info.id !== id));
      },
    });
    this.running.set(id, terminal);
    this.#openers.set(id, opener);
    this.#show(placed(this.list, { id, cwd: launch.cwd, title: titleFor(launch) }, split));
    return id;
  }

  closeOpenedBy(device: string): void {
    for (const [id, opener] of this.#openers) if (opener === device) this.running.get(id)?.close();
  }

  closeAll(): void {
    for (const terminal of this.running.values()) terminal.close();
  }

  /** A shell may set the same title at every prompt. */
  #show(list: TerminalInfo[]): void {
    if (JSON.stringify(list) !== JSON.stringify(this.list)) this.feed.publish((this.list = list));
  }
}
