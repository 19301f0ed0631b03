import { threadAt } from "tau/kit";
import type { Peer, ThreadView } from "../common/api.ts";
import type { KitHost } from "../common/host-api.ts";
import { type Answer, unlessGoneOrAway } from "./place.ts";

type Question = ThreadView["questions"][number];

/** A thread above an agent, and the names that lead from it down to that agent. */
export interface Ancestor {
  readonly thread: string;
  readonly names: readonly string[];
}

/** Keeps a child's open questions on the composer of one thread above it. They may be answered in either place. */
export class QuestionRelay {
  readonly #peer: Peer;
  readonly #logged: KitHost["logged"];
  readonly #above: ReturnType<typeof threadAt>;
  readonly #names: readonly string[];
  readonly #answer: (question: string, answer: Answer) => Promise<void>;
  #shown = new Set<string>();

  constructor(
    { peer, logged }: Pick<KitHost, "peer" | "logged">,
    { thread, names }: Ancestor,
    answer: (question: string, answer: Answer) => Promise<void>,
  ) {
    this.#peer = peer;
    this.#logged = logged;
    this.#above = threadAt(thread);
    this.#names = names;
    this.#answer = answer;
  }

  show(questions: readonly Question[]): void {
    const open = new Set(questions.map(({ id }) => id));
    for (const id of this.#shown.difference(open))
      this.#peer
        .ask(this.#above, "take-question-back", { question: this.#idOf(id) })
        .catch(unlessGoneOrAway)
        .catch(this.#logged("A sub-agent's question could not be taken back"));
    // If that thread cannot show it, or it was answered meanwhile, the child's own card still tells the truth.
    for (const question of questions)
      if (!this.#shown.has(question.id))
        this.#relay(question)
          .catch(unlessGoneOrAway)
          .catch(this.#logged("A sub-agent's question could not be relayed"));
    this.#shown = open;
  }

  async #relay(own: Question): Promise<void> {
    const asker = (own.relayed ? [...this.#names, own.asker] : this.#names).join(" › ");
    const answer = await this.#peer.ask(this.#above, "relay-question", {
      question: { ...own, id: this.#idOf(own.id), asker },
    });
    if (answer !== undefined) await this.#answer(own.id, answer);
  }

  /** Two runtimes may number their questions alike. */
  #idOf(question: string): string {
    return [...this.#names, question].join("/");
  }
}
