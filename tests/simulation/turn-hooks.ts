import type { KitHooks } from "../../actors/host/platform/hooks.ts";
import type { Prompt } from "../../machines/protocol/prompt.ts";
import type { Life } from "./life.ts";
import type { SimulatedWorld } from "./world.ts";

/** A turn as a kit sees it, from the call of `begin` until the host reports the turn's end. */
interface HookedTurn {
  readonly life: Life;
  ready: boolean;
  end?: "asked" | "answered";
}

/** A kit with turn hooks, each of which takes a step of the simulation to answer. It checks what the kit API promises. */
export class SimulatedTurnHooks {
  /** The hooks that have been called and have not answered yet. */
  readonly answers = new Set<() => void>();
  readonly #world: SimulatedWorld;
  readonly #count: (what: string) => void;
  readonly #turns = new Map<string, HookedTurn>();
  /** The threads whose runtime has been given a prompt in this life of the host, since the last call of `end`. */
  readonly #prompted = new Set<string>();

  constructor(world: SimulatedWorld, count: (what: string) => void) {
    this.#world = world;
    this.#count = count;
  }

  addTo(kits: KitHooks, life: Life): KitHooks {
    const expect = (holds: unknown, fault: string): unknown => life.dead || this.#world.expect(holds, fault);
    const answerLater = (answered: () => void): Promise<void> =>
      new Promise((resolve) => life.dead || this.answers.add(() => (answered(), resolve())));
    const turnOf = (thread: string): HookedTurn | undefined => this.#turnOf(thread, life);
    this.answers.clear();
    this.#prompted.clear();
    return {
      ...kits,
      beginTurn: ({ thread }) => {
        const [before, turn] = [turnOf(thread), { life, ready: false }];
        expect(!before || before.end === "answered", `A turn of ${thread} began before the last one's end hook.`);
        if (!life.dead) this.#turns.set(thread, turn);
        return answerLater(() => (turn.ready = true));
      },
      endTurn: (thread) => {
        const turn = turnOf(thread);
        expect(turn || !this.#prompted.has(thread), `A turn of ${thread} ran without its begin hook.`);
        if (life.dead) return answerLater(() => {});
        this.#prompted.delete(thread);
        if (turn) turn.end ??= "asked";
        else if (this.#turns.delete(thread)) this.#count("end hook after a crash");
        return answerLater(() => turn && (turn.end = "answered"));
      },
      gate: (call, context) => {
        // The model names the prompt that opened its turn, if one did.
        if (call.input !== "") {
          expect(turnOf(call.thread)?.ready, `A tool of ${call.thread} ran before the begin hook had answered.`);
          this.#count("tool after the begin hook");
        }
        return kits.gate(call, context);
      },
      notifyObservers: (observed, cwd) => {
        if (observed.type === "turn-ended" && !life.dead) {
          const { thread } = observed;
          const turn = this.#turns.get(thread);
          expect(!turn || turn.end === "answered", `A turn of ${thread} was over before its end hook had answered.`);
          expect(!this.#prompted.has(thread), `A turn of ${thread} ended without its end hook.`);
          this.#turns.delete(thread);
        }
        kits.notifyObservers(observed, cwd);
      },
    };
  }

  /** The host gives a runtime a prompt. If `gated` is false, the runtime's tools do not wait for the host. */
  delivered(thread: string, { id, shell, text }: Prompt, gated: boolean): void {
    this.#prompted.add(thread);
    if (gated && !shell && !text.startsWith("/")) return;
    const turn = this.#turnOf(thread, this.#world.host!.life);
    this.#world.expect(turn?.ready, `${id} can change files, and was delivered before the begin hook had answered.`);
    this.#count("prompt after the begin hook");
  }

  /** Call it when no turn runs. */
  assertAllEnded(): void {
    for (const [thread, { life }] of this.#turns)
      this.#world.expect(life.dead, `The kit never heard that the turn of ${thread} ended.`);
  }

  #turnOf(thread: string, life: Life): HookedTurn | undefined {
    const turn = this.#turns.get(thread);
    return turn?.life === life ? turn : undefined;
  }
}
