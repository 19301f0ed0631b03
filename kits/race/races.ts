import { Prompt, Refusal } from "tau/kit";
import { GitContext } from "tau/kit/git";
import { Git, services } from "tau/kit/host";
import type { JobKind, KitHost } from "../common/host-api.ts";
import { defaultCheck } from "../goals/host-api.ts";
import { teardownJob } from "../workspace/host-api.ts";
import { CheckSlot } from "./check-slot.ts";
import type { Dependencies } from "./entrant.ts";
import { keepJob } from "./keeping.ts";
import { type Entrant, entrantThread, KIT, type Race, type RaceStart, STORED } from "./protocol.ts";
import { RunningRace } from "./race.ts";
import { type StoredRace, storedRace } from "./stored.ts";

const BLANK = { stage: "starting", output: "", answer: "", workMs: 0, cost: 0 } as const;

/** Every race that has not expired. */
export class Races {
  readonly jobs: readonly JobKind[];
  readonly #host: KitHost;
  readonly #deps: Dependencies;
  readonly #running = new Map<string, RunningRace>();
  readonly #revoked = new Set<string | undefined>();

  constructor(host: KitHost) {
    const { signal } = host;
    this.#host = host;
    const slots = new Map<string | undefined, CheckSlot>();
    const slotOf = (hostId?: string): CheckSlot => {
      const slot = slots.get(hostId) ?? new CheckSlot();
      slots.set(hostId, slot);
      return slot;
    };
    const context = new GitContext(host);
    const keep = keepJob(context, async ({ race: id, thread, commit }, { resumed, startedAt }) => {
      const race = this.find(id);
      if (race && resumed) await context.git.at(race.stored.root).removeStaleLocks(startedAt);
      await race?.decideFor({ thread, commit });
    });
    this.#deps = Object.assign(context, { slotOf, clock: host.clock, keepJob: keep });
    this.jobs = [keep, context.remover.job, teardownJob(context)];
    signal.addEventListener("abort", () => this.#running.forEach((race) => race.close()));
  }

  static async open(host: KitHost): Promise<Races> {
    const opened = new Races(host);
    for (const stored of (await host.store.readAll(STORED, storedRace)).values()) opened.#add(stored).start();
    return opened;
  }

  find(id: string): RunningRace | undefined {
    return this.#running.get(id);
  }

  list(): Race[] {
    return [...this.#running.values()].map(({ stored }) => stored.shown).toSorted((a, b) => b.at - a.at);
  }

  revoke(device: string): void {
    this.#revoked.add(device);
    for (const race of this.#running.values()) if (race.stored.device === device) race.stop();
  }

  #add(stored: StoredRace): RunningRace {
    const { id } = stored.shown;
    const race = new RunningRace(this.#deps, this.#host.store, stored, () => this.#running.delete(id));
    this.#running.set(id, race);
    return race;
  }

  async start(start: RaceStart, device?: string): Promise<string | undefined> {
    const known = this.#running.get(start.id);
    if (known) return known.firstThread();
    const stored = { ...(await this.#recordOf(start)), device };
    await this.#host.store.write(STORED + start.id, stored);
    const race = this.#add(stored);
    race.start();
    if (this.#revoked.has(device)) race.stop();
    return race.firstThread();
  }

  async #recordOf({
    id,
    cwd: path,
    base: named = "HEAD",
    check: given,
    rounds,
    entries,
    prompt,
    machine,
  }: RaceStart): Promise<StoredRace> {
    if (machine !== undefined && prompt.attachments)
      throw new Refusal("invalid", "Attachments stay on this machine, so this race cannot run on another.");
    const { peer, git } = this.#deps;
    const cwd = await peer.ask(services, "resolve-folder", { path });
    const root = await git.rootOf(cwd).catch((error: unknown) => {
      const isOutside = error instanceof Git.Error && error.stderr.includes("not a git repository");
      throw isOutside ? new Refusal("invalid", `A race needs a Git repository, and ${cwd} is in none.`) : error;
    });
    const base = await git.at(root).commitAt(named);
    if (base === undefined) throw new Refusal("invalid", `A race starts from a commit, and ${root} has no ${named}.`);

    const check =
      given ?? (await peer.ask(services, "settings", { cwd })).check ?? (await defaultCheck(peer, cwd)) ?? "";
    if (typeof check !== "string")
      throw new Refusal("invalid", `"${KIT}/check" in kitSettings must be a command, like "npm test".`);
    if (check.trim() === "" && (rounds ?? 1) > 1)
      throw new Refusal("invalid", "A race of several rounds needs a check.");
    const policy = await peer.ask(services, "policy", { cwd });
    if (check.trim() !== "" && policy.network !== "any")
      throw new Refusal(
        "forbidden",
        "This project's commands may not reach the network, and Tau cannot hold a check to that. Race without one.",
      );

    const entrants = entries.map((entry, at): Entrant => ({
      ...entry,
      ...BLANK,
      files: [],
      thread: entrantThread(id, at + 1),
    }));
    const shown = {
      id,
      cwd,
      base,
      entrants,
      check: check.trim(),
      rounds,
      title: Prompt.titleOf(prompt.text),
      at: Date.now(),
    };
    return { shown, root, prompt, machine, works: [] };
  }
}
