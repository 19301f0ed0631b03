import type { Clock } from "../../../machines/protocol/clock.ts";
import type { KitStatus } from "../../../machines/protocol/kit-status.ts";
import {
  accessFor,
  type AccessLevel,
  choicesOf,
  type Outcome,
  type Prompt,
  type QueuedPrompt,
  type Release,
  restricts,
  runsAgent,
  stricter,
  withChoices,
} from "../../../machines/protocol/prompt.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { PromptFate } from "../../../machines/protocol/thread.ts";
import type { Progress } from "../../../machines/protocol/todos.ts";
import type { Database } from "./database.ts";
import { type ThreadRecord, ThreadTable } from "./thread-table.ts";

/** `unattended`: no person has asked for it, so nobody is there to say whether the project is trusted. */
type Resumption = Release & Pick<Prompt, "unattended">;

const MAX_QUEUE_LENGTH = 1000;
/** The whole queue travels in one frame, at up to three bytes a character. */
const MAX_QUEUE_CHARACTERS = 8_000_000;
const CONTINUATION =
  "Continue the interrupted work from where it stopped. Check what has been done before you repeat a step.";

/** A prompt that was not on the user's screen, as when the command was delayed, keeps its own settings. */
function released(prompt: QueuedPrompt, choices: Release): QueuedPrompt {
  return choices.held?.includes(prompt.id) ? withChoices(prompt, choices) : prompt;
}

export interface Settlement {
  readonly outcome: Outcome;
  /** The prompts that are in the journal. Any other that was sent goes back to the queue. */
  readonly reached: ReadonlySet<string>;
  /** Which waiting prompts to hold. */
  readonly holds: (prompt: QueuedPrompt) => boolean;
  /** Takes an unfinished turn up again at once. */
  readonly continues?: boolean;
}

/**
 * One thread's queue, turn marker and last outcome. Each method is one transaction.
 *
 * The queue is always in the order in which it will run: what the runtime has been sent, what waits, and what is held.
 * Only the first waiting prompt ever leaves it, so a prompt that must run sooner is moved.
 */
export class Ledger {
  readonly #database: Database;
  readonly #table: ThreadTable;
  readonly #clock: Clock;
  readonly #thread: string;
  readonly #changed: () => void;
  #queue: readonly QueuedPrompt[] | undefined;
  /** The prompts as they were last read, so that a write does not cost a read of every text in the queue. */
  #read = new Map<string, QueuedPrompt>();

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
    const sql = `
      SELECT id, state FROM prompts WHERE thread = ? AND state != 'done'
      ORDER BY state != 'sent', state = 'held', position`;
    const queue = this.#database.all<Pick<QueuedPrompt, "id" | "state">>(sql, this.#thread).map(({ id, state }) => {
      const known = this.#read.get(id);
      return known?.state === state ? known : { ...(known ?? this.#contentOf(id)), id, state };
    });
    this.#read = new Map(queue.map((prompt) => [prompt.id, prompt]));
    return queue;
  }

  #contentOf(id: string): Prompt {
    const row = this.#database.get<{ content: string }>("SELECT content FROM prompts WHERE id = ?", id);
    return JSON.parse(row?.content ?? "{}") as Prompt;
  }

  nextPrompt(): QueuedPrompt | undefined {
    const first = this.queue().find((prompt) => prompt.state === "waiting");
    return first?.blocked ? undefined : first;
  }

  /** The first waiting prompt, if a kit blocks it. */
  blocked(): { prompt: string; kit: string } | undefined {
    const first = this.queue().find((prompt) => prompt.state === "waiting");
    return first?.blocked && { prompt: first.id, kit: first.blocked.kit };
  }

  unblock(id: string): void {
    const prompt = this.queue().find((queued) => queued.id === id && queued.state === "waiting");
    if (prompt) this.#write(() => this.#rewrite({ ...prompt, blocked: undefined }));
  }

  /** Stops a thread that has no turn because its next prompt is blocked. */
  holdBlocked(): void {
    const waiting = this.queue().filter(({ state }) => state === "waiting");
    this.#write(() => {
      this.#placeAll(waiting, "held", "first");
      this.#update("outcome = ?, unfinished = 0", JSON.stringify({ kind: "stopped" }));
    });
  }

  /** `undefined` while the prompt is still to run, or running. */
  fateOf(id: string): PromptFate | undefined {
    const sql = "SELECT state, fate FROM prompts WHERE id = ? AND thread = ?";
    const row = this.#database.get<{ state: string; fate: string | null }>(sql, id, this.#thread);
    if (!row) throw new Refusal("not-found", `This thread has no prompt ${id}.`);
    if (row.state === "held") return { kind: "held", reason: this.record().outcome?.reason };
    return row.fate === null ? undefined : (JSON.parse(row.fate) as PromptFate);
  }

  /** Why Tau sent that prompt, if it did. It may be another thread's, since a fork has its original's prompts. */
  causeOf(id: string): string | undefined {
    const sql = "SELECT content ->> 'cause' AS cause FROM prompts WHERE id = ?";
    return this.#database.get<{ cause: string | null }>(sql, id)?.cause ?? undefined;
  }

  /** Whether Tau sent the prompt of the open turn, or else the one that is about to open a turn. */
  isTriggered(): boolean {
    const { turnMark, turnPrompt } = this.record();
    const opener = turnMark === null ? this.nextPrompt() : this.queue().find(({ id }) => id === turnPrompt);
    return opener?.cause !== undefined;
  }

  /** A prompt's row outlives its turn, so a repeat of its id adds nothing. `sender` is a device. */
  accept(prompt: Prompt, sender?: string): void {
    if (this.#database.get("SELECT 1 FROM prompts WHERE id = ?", prompt.id)) return;
    const queue = this.queue();
    const characters = queue.reduce((sum, { text }) => sum + text.length, prompt.text.length);
    if (queue.length >= MAX_QUEUE_LENGTH || characters > MAX_QUEUE_CHARACTERS) {
      throw new Refusal("busy", "The queue is full. It can have up to 1,000 prompts or 8,000,000 characters.");
    }
    this.#write(() => {
      this.#insert(prompt, this.#ends().last + 1, sender);
      if (prompt.steer) this.#moveAhead(prompt.id);
      this.#update("updated_at = ?", this.#clock.now());
    });
  }

  withdraw(id: string): void {
    this.#write(() => this.#finish(this.#unsent(id).id, { kind: "withdrawn" }));
  }

  /** Returns a prompt's state for a sender that has given up on it, or `undefined` if it was never accepted. */
  recall(id: string, withdraw: boolean): "withdrawn" | "accepted" | undefined {
    if (!this.#database.get("SELECT 1 FROM prompts WHERE id = ?", id)) return undefined;
    if (withdraw && this.queue().some((prompt) => prompt.id === id && prompt.state !== "sent")) this.withdraw(id);
    return this.fateOf(id)?.kind === "withdrawn" ? "withdrawn" : "accepted";
  }

  /** Holds that device's prompts. The thread stops waiting for a limit's reset, which would release them again. */
  holdFrom(sender: string): void {
    const sql = "SELECT id FROM prompts WHERE thread = ? AND state != 'done' AND state = 'waiting' AND sender = ?";
    const own = new Set(this.#database.all<{ id: string }>(sql, this.#thread, sender).map(({ id }) => id));
    this.#write(() => {
      this.#placeAll(
        this.queue().filter(({ id }) => own.has(id)),
        "held",
        "first",
      );
      this.#update("resume_at_reset = 0");
    });
  }

  /** Takes out of the queue the prompts that are in the journal after all. */
  dropStored(stored: ReadonlySet<string>): void {
    const late = this.queue().filter(({ id, state }) => state !== "sent" && stored.has(id));
    if (late.length > 0) this.#write(() => late.forEach(({ id }) => this.#finish(id, { kind: "completed" })));
  }

  /** Lets a prompt steer, behind those that were sent now before it. A held one releases the other held ones too. */
  sendNow(id: string, sender?: string, choices: Release = {}): void {
    this.#write(() => {
      const prompt = this.#unsent(id);
      if (prompt.state === "waiting" && !prompt.blocked && this.#front().includes(prompt)) return;
      if (prompt.state === "held") this.#release(sender, choices);
      this.#rewrite({
        ...(prompt.state === "held" ? released(prompt, choices) : prompt),
        steer: true,
        blocked: undefined,
      });
      this.#moveAhead(id);
    });
  }

  /** Stores the turn marker. `prompt` is absent where the runtime began the turn by itself. */
  beginTurn(mark: number, prompt?: string): void {
    this.#write(() => {
      if (prompt !== undefined) this.#send(prompt);
      this.#clearOutcome();
      this.#dropStatusesOfLastTurn();
      this.#table.setQueuedAtStop(this.#thread, undefined);
      this.#update("turn_mark = ?, turn_prompt = ?", mark, prompt ?? null);
    });
  }

  /** Stores that the turn is being stopped, so that a restart neither continues it nor runs those prompts. */
  noteStop(queued: readonly string[]): void {
    this.#table.setQueuedAtStop(this.#thread, queued);
  }

  /** Returns what `noteStop` has stored for the open turn. */
  notedStop(): readonly string[] | undefined {
    return this.#table.queuedAtStop(this.#thread);
  }

  markSent(id: string): void {
    this.#write(() => this.#send(id));
  }

  setProgress(progress: Progress | undefined): void {
    this.#write(() => this.#table.setProgress(this.#thread, progress));
  }

  /** A status that is reported again as it was keeps its time, so that it does not come back into the inbox. */
  setStatus(kit: string, name: string, status: KitStatus | undefined): void {
    const { [name]: known, ...others } = this.record().statuses ?? {};
    if (known && known.kit !== kit) throw new Refusal("invalid", `The status "${name}" belongs to ${known.kit}.`);
    const stamped = (at = this.#clock.now()) => status && { ...status, kit, at };
    if (JSON.stringify(stamped(known?.at)) === JSON.stringify(known)) return;
    const next = stamped();
    this.#write(() => this.#table.setStatuses(this.#thread, next ? { ...others, [name]: next } : others));
  }

  setAddedFolders(folders: readonly string[]): void {
    this.#write(() => this.#table.setAddedFolders(this.record().id, folders));
  }

  /** Prompts that were queued earlier cannot raise the access again. One queued under a restriction keeps it. */
  setAccess(access: AccessLevel): void {
    this.#write(() => {
      const { access: before, outcome } = this.record();
      this.#update("access = ?", access);
      for (const prompt of this.queue()) {
        // An agent that cannot enforce a level refuses to start, and the remedy is to choose another level.
        if (prompt.state === "held" && outcome?.kind === "unavailable")
          this.#rewrite({ ...prompt, access: undefined, maxAccess: undefined });
        else if (prompt.access)
          this.#rewrite({ ...prompt, access: restricts(prompt.access) ? stricter(prompt.access, access) : undefined });
        else if (restricts(before) && !prompt.maxAccess && prompt.state !== "sent")
          this.#rewrite({ ...prompt, maxAccess: before });
      }
    });
  }

  settle({ outcome, reached, holds, continues }: Settlement): void {
    this.#write(() => {
      const { turnMark, turnPrompt, unfinished: wasUnfinished } = this.record();
      const began = turnMark !== null && (turnPrompt === null || reached.has(turnPrompt));
      // If it were queued again, a prompt that the runtime keeps dropping would be retried for ever.
      const dropped = turnPrompt !== null && !began && outcome.kind === "completed";
      const ending: Outcome = dropped ? { kind: "failed", reason: "The agent did not receive the prompt." } : outcome;
      const opener = this.queue().find(({ id }) => id === turnPrompt);
      const hadWork = began && (!opener || runsAgent(opener));
      const runsOn = ending.kind === "completed" || continues === true;

      const returned = this.queue().filter(({ id, state }) => state === "sent" && !reached.has(id));
      const waiting = this.queue().filter((prompt) => prompt.state === "waiting" && holds(prompt));
      for (const { id, state } of this.queue()) if (state === "sent" && reached.has(id)) this.#finish(id, ending);
      if (runsOn) this.#placeAll(returned, "waiting", "first");
      const holding = runsOn ? waiting : [...returned, ...waiting];
      // If the turn never began, they have overtaken nothing, and stay behind the prompts that were written earlier.
      this.#placeAll(holding, "held", !began && this.#isNewerThanHeld(holding[0]) ? "last" : "first");
      const unfinished =
        turnMark === null ? wasUnfinished : hadWork && ending.kind !== "completed" && ending.kind !== "stopped";
      const changes = "turn_mark = NULL, turn_prompt = NULL, outcome = ?, unfinished = ?, resume_at_reset = 0";
      this.#update(changes, JSON.stringify(ending), Number(unfinished));
      this.#table.setQueuedAtStop(this.#thread, undefined);
      if (turnMark !== null) this.#update("updated_at = ?", this.#clock.now());
      if (continues && turnMark !== null)
        this.#continue(crypto.randomUUID(), undefined, { unattended: opener?.unattended });
    });
  }

  /** Releases the held prompts. If the last turn is unfinished, a request to continue goes before them. */
  resume(id: string, sender?: string, choices: Resumption = {}): void {
    this.#write(() => {
      this.#release(sender, choices);
      if (this.record().turnMark === null) this.#continue(id, sender, choices);
    });
  }

  /** Counts a limited turn as completed, and releases the held prompts. */
  complete(): void {
    if (this.record().outcome?.kind !== "limited") return;
    this.#write(() => {
      this.#release(undefined, {});
      this.#update("outcome = ?, unfinished = 0, resume_at_reset = 0", JSON.stringify({ kind: "completed" }));
    });
  }

  setResumeAtReset(enabled: boolean): void {
    this.#write(() => this.#update("resume_at_reset = ?", Number(enabled)));
  }

  /** The conversation has moved on, so how its last turn ended no longer matters. */
  forgetOutcome(): void {
    this.#write(() => {
      this.#clearOutcome();
      this.#dropStatusesOfLastTurn();
    });
  }

  #dropStatusesOfLastTurn(): void {
    const statuses = Object.entries(this.record().statuses ?? {});
    const kept = statuses.filter(([, { untilNextTurn }]) => !untilNextTurn);
    if (kept.length < statuses.length) this.#table.setStatuses(this.#thread, Object.fromEntries(kept));
  }

  #continue(id: string, sender?: string, choices: Resumption = {}): void {
    const known = this.#database.get("SELECT 1 FROM prompts WHERE id = ?", id);
    if (this.record().unfinished && !known) {
      const unattended = choices.unattended || this.queue()[0]?.unattended;
      const prompt = { ...choicesOf(choices), id, text: CONTINUATION, continuation: true, unattended };
      this.#insert(prompt, this.#ends().first - 1, sender);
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
    // Queried separately, the minimum and the maximum each take one step in the index.
    const end = (which: "min" | "max"): number => {
      const sql = `SELECT ${which}(position) AS position FROM prompts WHERE thread = ? AND state != 'done'`;
      return this.#database.get<{ position: number | null }>(sql, this.#thread)?.position ?? 0;
    };
    return { first: end("min"), last: end("max") };
  }

  /** The waiting prompts that nothing overtakes: one that is about to open a turn, and those that steer. */
  #front(): QueuedPrompt[] {
    const waiting = this.queue().filter(({ state }) => state === "waiting");
    const opens = this.record().turnMark === null;
    const end = waiting.findIndex(({ steer, blocked }, index) => blocked || (!steer && !(opens && index === 0)));
    return end < 0 ? waiting : waiting.slice(0, end);
  }

  #isNewerThanHeld(prompt: QueuedPrompt | undefined): boolean {
    const sql = `
      SELECT 1 FROM prompts WHERE thread = ? AND state != 'done' AND state = 'held'
      AND rowid > (SELECT rowid FROM prompts WHERE id = ?)`;
    return prompt !== undefined && !prompt.steer && !this.#database.get(sql, this.#thread, prompt.id);
  }

  #moveAhead(id: string): void {
    this.#placeAll([...this.#front(), { id }], "waiting", "first");
  }

  #insert(prompt: Prompt, position: number, sender?: string): void {
    const sql = "INSERT INTO prompts VALUES (?, ?, ?, 'waiting', ?, NULL, ?, ?)";
    this.#database.run(sql, prompt.id, this.#thread, position, JSON.stringify(prompt), this.#clock.now(), sender);
  }

  /** Each gets its own turn, since the turn that it was to steer is over. With `sender`, they become that device's. */
  #release(sender: string | undefined, choices: Release): void {
    for (const prompt of this.queue().filter(({ state }) => state === "held")) {
      this.#rewrite({ ...released(prompt, choices), steer: undefined });
      this.#place(prompt.id, "waiting", "last");
      if (sender !== undefined) this.#database.run("UPDATE prompts SET sender = ? WHERE id = ?", sender, prompt.id);
    }
  }

  #send(id: string): void {
    this.#place(id, "sent", "last");
    const prompt = this.queue().find((queued) => queued.id === id);
    if (prompt) this.#update("access = ?", accessFor(prompt, this.record().access));
  }

  /** Makes it the first or the last of the prompts in that state. */
  #place(id: string, state: QueuedPrompt["state"], end: "first" | "last"): void {
    const position = this.#ends()[end] + (end === "first" ? -1 : 1);
    this.#database.run("UPDATE prompts SET state = ?, position = ? WHERE id = ?", state, position, id);
  }

  /** They keep their order. */
  #placeAll(prompts: readonly Pick<Prompt, "id">[], state: QueuedPrompt["state"], end: "first" | "last"): void {
    for (const { id } of end === "first" ? prompts.toReversed() : prompts) this.#place(id, state, end);
  }

  #rewrite({ state: _state, ...prompt }: QueuedPrompt): void {
    this.#database.run("UPDATE prompts SET content = ? WHERE id = ?", JSON.stringify(prompt), prompt.id);
    this.#read.delete(prompt.id);
  }

  #finish(id: string, fate: PromptFate): void {
    const cause = this.causeOf(id);
    const sql = "UPDATE prompts SET state = 'done', content = ?, fate = ? WHERE id = ?";
    this.#database.run(sql, cause && JSON.stringify({ cause }), JSON.stringify(fate), id);
  }

  #clearOutcome(): void {
    this.#update("outcome = NULL, unfinished = 0, resume_at_reset = 0");
  }

  #update(changes: string, ...values: (string | number | null)[]): void {
    this.#database.run(`UPDATE threads SET ${changes} WHERE id = ?`, ...values, this.#thread);
  }

  /** Inside `work`, `queue()` gives the queue as it was before. */
  #write(work: () => void): void {
    this.queue();
    try {
      this.#database.transaction(work);
    } finally {
      this.#queue = undefined;
    }
    this.#changed();
  }
}
