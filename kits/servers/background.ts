// The commands that agents have left running in their own shells.
import { setTimeout as sleep } from "node:timers/promises";
import { ProcessTag, services } from "tau/kit/host";
import type * as z from "zod/mini";
import type { Peer } from "../common/api.ts";
import { addressOf } from "./listening.ts";
import { GRACE_MS } from "./machine.ts";
import { isLive, type ProcessInfo } from "./protocol.ts";
import { signalAll } from "./server-process.ts";

type Command = z.infer<(typeof services.protocol.messages)["background-commands"]["reply"]>[number];

const MAX_COMMAND_LENGTH = 2000;
const MAX_NAME_LENGTH = 60;
/** A command that ends this soon after the agent's program has ended because of it. */
const ORPHAN_MS = 15_000;
const STOP_LOOK_MS = 50;
/** Agents run a command through a shell, and some through a sandbox's launcher as well. */
const WRAPPER = /^(\S*\/)?((ba|z|da)?sh( -\w+)* -\w*c|bwrap|sandbox-exec|codex-linux-sandbox) /;

/** A short name for a command, without the folders of its paths. */
export const nameFor = (command: string): string =>
  command
    .trim()
    .replaceAll(/(?<=^|\s)\/\S*\//g, "")
    .replaceAll(/\s+/g, " ")
    .slice(0, MAX_NAME_LENGTH)
    .toWellFormed();

/** A process that has ended keeps its id for a while, but no longer shows a tag. */
const isRunning = (pid: number): boolean => ProcessTag.find([""]).flat().includes(pid);

export class BackgroundCommands {
  readonly #peer: Peer;
  readonly #changed: () => void;
  #listed: { info: ProcessInfo; command: Command; orphanedAt?: number }[] = [];

  constructor(peer: Peer, changed: () => void) {
    this.#peer = peer;
    this.#changed = changed;
  }

  get infos(): ProcessInfo[] {
    return this.#listed.map(({ info }) => info);
  }

  find(): Promise<Command[]> {
    return this.#peer.ask(services, "background-commands", {});
  }

  /** `ports` are those of each command. */
  update(commands: readonly Command[], ports: readonly number[][]): void {
    const earlier = new Set(this.#listed);
    const current = commands.flatMap((command, index) => {
      const { thread, cwd, pids, commandLines, inTurn } = command;
      const open = ports[index] ?? [];
      const known = [...earlier].find((entry) => entry.command.pids.some((pid) => pids.includes(pid)));
      if (known) earlier.delete(known);
      // The transcript shows a running turn's commands already.
      else if (inTurn && open.length === 0) return [];
      const line = (commandLines.find((text) => text && !WRAPPER.test(text)) ?? commandLines[0] ?? "")
        .slice(0, MAX_COMMAND_LENGTH)
        .toWellFormed();
      const { id = String(pids[0]), state = "running" } = known?.info ?? {};
      const about = { id, kind: "background" as const, name: nameFor(line), command: line, thread, cwd };
      const isOrphaned = known?.command.heldBy !== undefined && command.heldBy === undefined;
      const orphanedAt = isOrphaned ? Date.now() : known?.orphanedAt;
      return { command, orphanedAt, info: { ...about, state, ports: open, url: addressOf(open) } };
    });
    const lost = [...earlier].flatMap(({ info, command, orphanedAt = 0 }) => {
      if (!isLive(info)) return { info, command };
      const { heldBy, inTurn } = command;
      const endedWithProgram = heldBy === undefined ? Date.now() - orphanedAt < ORPHAN_MS : !isRunning(heldBy);
      if (info.state === "stopping" || inTurn || !endedWithProgram) return [];
      const ending = "Ended when the agent's program was closed";
      return {
        command: { ...command, pids: [] },
        info: { ...info, state: "failed" as const, ports: [], url: undefined, ending },
      };
    });
    this.#listed = [...current, ...lost];
  }

  async stop(id: string): Promise<void> {
    const entry = this.#listed.find(({ info }) => info.id === id && isLive(info));
    if (!entry) return;
    entry.info = { ...entry.info, state: "stopping" };
    this.#changed();
    await this.#end(entry.command.pids);
  }

  async stopAll(): Promise<void> {
    const pids = (await this.find()).flatMap((command) => command.pids);
    if (pids.length > 0) await this.#end(pids);
  }

  /** Ends the commands that these processes belong to. */
  async #end(members: readonly number[]): Promise<void> {
    const known = new Set(members);
    // The ids are looked up again for each signal, since the system may have given one to another process.
    const remaining = async (): Promise<number[]> => {
      const left = (await this.find()).flatMap(({ pids }) => (pids.some((pid) => known.has(pid)) ? pids : []));
      for (const pid of left) known.add(pid);
      return left;
    };
    signalAll(await remaining(), "SIGTERM");
    for (let waited = 0; waited < 2 * GRACE_MS; waited += STOP_LOOK_MS) {
      await sleep(STOP_LOOK_MS);
      const left = await remaining();
      if (left.length === 0) return;
      if (waited >= GRACE_MS) signalAll(left, "SIGKILL");
    }
  }

  dismiss(id: string): void {
    this.#listed = this.#listed.filter(({ info }) => info.id !== id || isLive(info));
  }
}
