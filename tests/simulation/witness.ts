import assert from "node:assert/strict";
import { Ledger } from "../../actors/host/store/ledger.ts";
import type { Outgoing } from "../../machines/client/outbox/outbox.ts";
import type { Prompt } from "../../machines/protocol/prompt.ts";
import type { SimulatedClient } from "./client.ts";
import type { SimulatedWorld } from "./world.ts";

/** Remembers what users did, and holds the system to it. */
export class Witness {
  readonly sent: { author: number; prompt: Outgoing }[] = [];
  readonly acknowledged = new Set<string>();
  /** Steering, and prompts that were sent now. */
  readonly mayOvertake = new Set<string>();
  readonly mayBeWithdrawn = new Set<string>();
  /** A terminal outlives its link, so it may store one of these after the host has put it back in the queue. */
  readonly givenToTerminal = new Set<string>();
  readonly #wasHeld = new Set<string>();
  #checked = "";
  readonly #world: SimulatedWorld;

  constructor(world: SimulatedWorld) {
    this.#world = world;
  }

  /** Holds after every step. */
  assertSafe(): void {
    const { agent, surprises } = this.#world;
    if (surprises.length > 0) throw new Error(String(surprises[0]), { cause: surprises[0] });
    // Most steps change none of what is checked here.
    const progress = `${this.#world.writes} ${agent.asked.length} ${this.acknowledged.size}`;
    if (progress === this.#checked) return;
    this.#checked = progress;
    assert.equal(new Set(agent.asked).size, agent.asked.length, "A prompt ran twice.");
    const stored = new Map(this.#world.prompts().map((prompt) => [prompt.id, prompt]));
    for (const id of this.acknowledged) assert(stored.has(id), `${id} was acknowledged and is not stored.`);
    for (const { id, state, fate } of stored.values()) {
      if (state === "held") this.#wasHeld.add(id);
      if (state === "sent") continue;
      const withdrawn = fate?.includes("withdrawn") ?? false;
      assert(!withdrawn || this.mayBeWithdrawn.has(id), `${id} was withdrawn by nobody.`);
      if (this.givenToTerminal.has(id) && (state !== "done" || withdrawn)) continue;
      assert.equal(
        agent.asked.includes(id),
        state === "done" && !withdrawn,
        `${id} is not in exactly one of the transcript and the queue.`,
      );
    }
  }

  assertNothingLost(): void {
    for (const { prompt } of this.sent) assert(this.acknowledged.has(prompt.id), `${prompt.id} is stuck in an outbox.`);
    for (const { id, state } of this.#world.prompts()) {
      assert(state === "done" || state === "held", `${id} is stuck as ${state}.`);
      assert(state === "done" || !this.#world.agent.asked.includes(id), `${id} has run, and is still in the queue.`);
    }
  }

  /** The host has just stored the end of a turn, which `opener` began. */
  turnEnded(thread: string, opener: Prompt | undefined, wasStopped: boolean): void {
    const world = this.#world;
    const ledger = new Ledger(world.database, world.clock, thread);
    const { outcome, unfinished } = ledger.record();
    world.expect(!(opener?.shell && unfinished), `The shell prompt ${opener?.id} has left work to resume.`);
    if (outcome?.kind !== "completed" || wasStopped) return;
    for (const { id, state } of ledger.queue())
      world.expect(state !== "held" || this.#wasHeld.has(id), `${id} is held, although nothing went wrong.`);
  }

  assertClientsAgree(clients: readonly SimulatedClient[]): void {
    const { core } = this.#world.host!;
    const { rows } = core.list.page(100);
    for (const { list, views } of clients) {
      assert.deepEqual(
        JSON.parse(JSON.stringify(list.current.status === "ready" && list.current.state.rows)),
        JSON.parse(JSON.stringify(rows)),
      );
      for (const { id, status } of rows) {
        const { info, items, queue, questions } = views.view(id)!;
        assert(status !== "running" && status !== "waiting", `${id} is stuck as ${status}.`);
        assert.equal(info.status, status);
        assert.deepEqual(questions, []);
        assert.deepEqual(
          items.map(({ text }) => text),
          this.#world.journalOf(id).map(({ text }) => text),
          `A client shows another history of ${id} than the model has.`,
        );
        assert.deepEqual(
          queue.map((prompt) => prompt.id),
          new Ledger(this.#world.database, this.#world.clock, id).queue().map((prompt) => prompt.id),
        );
      }
    }
  }

  /** One user's prompts to one thread run in the order they were sent, unless a hold or that user changed it. */
  assertAllRanInOrder(): void {
    const { asked } = this.#world.agent;
    for (const { id, state } of this.#world.prompts()) assert.equal(state, "done", `${id} never ran.`);
    const ran = this.sent.filter(({ prompt }) => asked.includes(prompt.id));
    for (const [index, earlier] of ran.entries()) {
      for (const later of ran.slice(index + 1)) {
        const unrelated = later.author !== earlier.author || later.prompt.thread !== earlier.prompt.thread;
        if (unrelated || this.#wasHeld.has(earlier.prompt.id) || this.mayOvertake.has(later.prompt.id)) continue;
        assert(
          asked.indexOf(earlier.prompt.id) < asked.indexOf(later.prompt.id),
          `${later.prompt.id} overtook ${earlier.prompt.id}.`,
        );
      }
    }
  }
}
