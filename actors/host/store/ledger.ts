import type { Clock } from "../../../machines/protocol/clock.ts";
import {
  type AccessLevel,
  type Outcome,
  type Prompt,
  type QueuedPrompt,
  runsAgent,
} from "../../../machines/protocol/prompt.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { PromptFate } from "../../../machines/protocol/thread.ts";
import type { Database } from "./database.ts";
import { type ThreadRecord, ThreadTable } from "./thread-table.ts";

const MAX_QUEUE_LENGTH = 1000;
/** The whole queue travels in one frame, at up to three bytes a character. */
const MAX_QUEUE_CHARACTERS = 8_000_000;
const CONTINUATION =
  "Continue the interrupted work from where it stopped. Check what has been done before you repeat a step.";

export interface Settlement {
  readonly outcome: Outcome;
  /** The prompts that are in the journal. Any other that was sent goes back to the queue. */
  readonly reached: ReadonlySet<string>;
  /** Which waiting prompts to hold. */
  readonly holds: (prompt: QueuedPrompt) => boolean;
  /** Takes an unfinished turn up again at once. */
  readonly continues?: boolean;
}

/** One thread's queue, turn marker and last outcome. Each method is one transaction. */
export class Ledger {
  readonly #database: Database;
  readonly #table: ThreadTable;
  readonly #clock: Clock;
  readonly #thread: string;
  readonly #changed: () => void;
  #queue: readonly QueuedPrompt[] | undefined;

  constructor(database: Database, clock: Clock, thread: string, changed: () => void = () => {}) {
    this.#database = database;
    this.#table = new ThreadTable(database);
    this.#clock = clock;
    this.#thread = thread;
    this.#changed = changed;
  }

  record(): ThreadRecord {
    const record = this.#table.get(this.#thread);
    if (!record) throw new Refusal("not-found", `There is no thread ${this.#thread}.`);
    return record;
  }

  /** This thread's prompts are written here alone, so they are read once for each write. */
  queue(): readonly QueuedPrompt[] {
    return (this.#queue ??= this.#readQueue());
  }

  #readQueue(): QueuedPrompt[] {
    const sql = "SELECT id, state, content FROM prompts WHERE thread = ? AND state != 'done' ORDER BY position";
    const rows = this.#database.all<Pick<QueuedPrompt, "id" | "state"> & { content: string }>(sql, this.#thread);
    return rows.map(({ id, state, content }) => ({ ...(JSON.parse(content) as Prompt), id, state }));
  }

  nextPrompt(): QueuedPrompt | undefined {
    return this.queue().find((prompt) => prompt.state === "waiting");
  }

  /** `undefined` while the prompt is still to run, or running. */
  fateOf(id: string): PromptFate | undefined {
    const sql = "SELECT state, fate FROM prompts WHERE id = ? AND thread = ?";
    const row = this.#database.get<{ state: string; fate: string | null }>(sql, id, this.#thread);
    if (!row) throw new Refusal("not-found", `This thread has no prompt ${id}.`);
    if (row.state === "held") return { kind: "held", reason: this.record().outcome?.reason };
    return row.fate === null ? undefined : (JSON.parse(row.fate) as PromptFate);
  }

  /** A prompt's row outlives its turn, so a repeat of its id adds nothing. `sender` is a device. */
  accept(prompt: Prompt, sender?: string): void {
    if (this.#database.get("SELECT 1 FROM prompts WHERE id = ?", prompt.id)) return;
    const queue = this.queue();
    const characters = queue.reduce((sum, { text }) => sum + text.length, prompt.text.length);
    if (queue.length >= MAX_QUEUE_LENGTH || characters > MAX_QUEUE_CHARACTERS) {
      throw new Refusal("busy", "The queue is full: it holds 1,000 prompts or 8,000,000 characters.");
    }
    this.#write(() => {
      this.#insert(prompt, this.#ends().last + 1, sender);
      this.#update("updated_at = ?", this.#clock.now());
    });
  }

  withdraw(id: string): void {
    this.#write(() => this.#finish(this.#unsent(id).id, { kind: "withdrawn" }));
  }

  /** A limit's reset would release them again, so the thread no longer waits for one. */
  holdFrom(sender: string): void {
    const sql =
      "UPDATE prompts SET state = 'held' WHERE thread = ? AND state != 'done' AND state = 'waiting' AND sender = ?";
    this.#write(() => {
      this.#database.run(sql, this.#thread, sender);
      this.#update("resume_at_reset = 0");
    });
  }

  /** Takes out of the queue the prompts that are in the journal after all. */
  dropStored(stored: ReadonlySet<string>): void {
    const late = this.queue().filter(({ id, state }) => state !== "sent" && stored.has(id));
    if (late.length > 0) this.#write(() => late.forEach(({ id }) => this.#finish(id, { kind: "completed" })));
  }

  /** Puts a prompt first, lets it steer, and releases the rest of the queue behind it. */
  sendNow(id: string, sender?: string): void {
    this.#write(() => {
      const { state: _state, ...prompt } = this.#unsent(id);
      const content = JSON.stringify({ ...prompt, steer: true });
      this.#database.run(
        "UPDATE prompts SET position = ?, content = ? WHERE id = ?",
        this.#ends().first - 1,
        content,
        id,
      );
      this.#release(sender);
    });
  }

  /** Stores the turn marker. `prompt` is absent where the runtime began the turn by itself. */
  beginTurn(mark: number, prompt?: string): void {
    this.#write(() => {
      if (prompt !== undefined) this.#send(prompt);
      this.#clearOutcome();
      this.#update("turn_mark = ?, turn_prompt = ?", mark, prompt ?? null);
    });
  }

  markSent(id: string): void {
    this.#write(() => this.#send(id));
  }

  setAccess(access: AccessLevel): void {
    this.#write(() => this.#update("access = ?", access));
  }

  settle({ outcome, reached, holds, continues }: Settlement): void {
    this.#write(() => {
      const { turnMark, turnPrompt, unfinished: wasUnfinished } = this.record();
      const began = turnMark !== null && (turnPrompt === null || reached.has(turnPrompt));
      // Were it to wait instead, a prompt that the runtime keeps dropping would go round for ever.
      const dropped = turnPrompt !== null && !began && outcome.kind === "completed";
      const ending: Outcome = dropped ? { kind: "failed", reason: "The runtime did not store the prompt." } : outcome;
      const opener = this.queue().find(({ id }) => id === turnPrompt);
      const hadWork = began && (!opener || runsAgent(opener));
      const runsOn = ending.kind === "completed" || continues === true;

      for (const prompt of this.queue()) {
        if (prompt.state === "sent" && reached.has(prompt.id)) this.#finish(prompt.id, ending);
        else if (prompt.state === "sent") this.#setState(prompt.id, runsOn ? "waiting" : "held");
        else if (holds(prompt)) this.#setState(prompt.id, "held");
      }
      const unfinished =
        turnMark === null ? wasUnfinished : hadWork && ending.kind !== "completed" && ending.kind !== "stopped";
      const changes = "turn_mark = NULL, turn_prompt = NULL, outcome = ?, unfinished = ?, resume_at_reset = 0";
      this.#update(changes, JSON.stringify(ending), Number(unfinished));
      if (turnMark !== null) this.#update("updated_at = ?", this.#clock.now());
      if (continues && turnMark !== null) this.#continue(crypto.randomUUID());
    });
  }

  /** Releases the held prompts, behind a request to go on if the last turn is unfinished. */
  resume(id: string, sender?: string): void {
    this.#write(() => {
      this.#release(sender);
      if (this.record().turnMark === null) this.#continue(id, sender);
    });
  }

  setResumeAtReset(enabled: boolean): void {
    this.#write(() => this.#update("resume_at_reset = ?", Number(enabled)));
  }

  /** The conversation has moved on, so how its last turn ended no longer matters. */
  forgetOutcome(): void {
    this.#write(() => this.#clearOutcome());
  }

  #continue(id: string, sender?: string): void {
    const known = this.#database.get("SELECT 1 FROM prompts WHERE id = ?", id);
    if (this.record().unfinished && !known) {
      const unattended = this.queue()[0]?.unattended;
      this.#insert({ id, text: CONTINUATION, continuation: true, unattended }, this.#ends().first - 1, sender);
    }
    this.#clearOutcome();
  }

  #unsent(id: string): QueuedPrompt {
    const prompt = this.queue().find((candidate) => candidate.id === id);
    if (!prompt || prompt.state === "sent")
      throw new Refusal("not-found", `The prompt ${id} is no longer in the queue.`);
    return prompt;
  }

  #ends(): { first: number; last: number } {
    const sql =
      "SELECT min(position) AS first, max(position) AS last FROM prompts WHERE thread = ? AND state != 'done'";
    const ends = this.#database.get<{ first: number | null; last: number | null }>(sql, this.#thread);
    return { first: ends?.first ?? 0, last: ends?.last ?? 0 };
  }

  #insert(prompt: Prompt, position: number, sender?: string): void {
    const sql = "INSERT INTO prompts VALUES (?, ?, ?, 'waiting', ?, NULL, ?, ?)";
    this.#database.run(sql, prompt.id, this.#thread, position, JSON.stringify(prompt), this.#clock.now(), sender);
  }

  /** With `sender`, they run on that device's word from now on. */
  #release(sender?: string): void {
    // SQLite uses the partial index `open_prompts` only where its condition is spelled out.
    this.#database.run(
      "UPDATE prompts SET state = 'waiting', sender = coalesce(?, sender) WHERE thread = ? AND state != 'done' AND state = 'held'",
      sender,
      this.#thread,
    );
  }

  #send(id: string): void {
    this.#setState(id, "sent");
    this.#update("access = coalesce((SELECT content ->> 'access' FROM prompts WHERE id = ?), access)", id);
  }

  #setState(id: string, state: QueuedPrompt["state"]): void {
    this.#database.run("UPDATE prompts SET state = ? WHERE id = ?", state, id);
  }

  #finish(id: string, fate: PromptFate): void {
    this.#database.run(
      "UPDATE prompts SET state = 'done', content = NULL, fate = ? WHERE id = ?",
      JSON.stringify(fate),
      id,
    );
  }

  #clearOutcome(): void {
    this.#update("outcome = NULL, unfinished = 0, resume_at_reset = 0");
  }

  #update(changes: string, ...values: (string | number | null)[]): void {
    this.#database.run(`UPDATE threads SET ${changes} WHERE id = ?`, ...values, this.#thread);
  }

  #write(work: () => void): void {
    try {
      this.#database.transaction(work);
    } finally {
      this.#queue = undefined;
    }
    this.#changed();
  }
}
