// Formulas and diagrams are laid out in workers, which the page can end when a hostile one takes too long.
import { messageOf } from "../../machines/protocol/refusal.ts";

const DEADLINE_MS = 10_000;
const KEPT_DRAWINGS = 2000;
const KEPT_LENGTH = 8_000_000;

export type Drawn<Value> = { value: Value; problem?: undefined } | { value?: undefined; problem: string };

/** The worker's side. It answers each request in the order in which they came. */
export function serveDrawings<Request>(draw: (request: Request) => unknown): void {
  let queue = Promise.resolve();
  addEventListener("message", ({ data }: MessageEvent<string>) => {
    queue = queue
      .then(async () => ({ value: await draw(JSON.parse(data) as Request) }))
      .catch((error: unknown) => ({ problem: messageOf(error) }))
      .then((drawn) => postMessage(JSON.stringify(drawn)));
  });
}

/** The page's side. It remembers the latest answers, so a row that scrolls back into view is whole in its first frame. */
export class DrawingWorker<Request, Value> {
  readonly #start: () => Worker;
  readonly #kept = new Map<string, string>();
  #keptLength = 0;
  /** Oldest first. The worker is busy with the first. */
  readonly #waiting = new Map<string, PromiseWithResolvers<Drawn<Value>>>();
  #worker: Worker | undefined;
  #deadline: ReturnType<typeof setTimeout> | undefined;

  constructor(start: () => Worker) {
    this.#start = start;
  }

  known(request: Request): Drawn<Value> | undefined {
    const answer = this.#kept.get(JSON.stringify(request));
    return answer === undefined ? undefined : (JSON.parse(answer) as Drawn<Value>);
  }

  async draw(request: Request): Promise<Drawn<Value>> {
    const key = JSON.stringify(request);
    const known = this.known(request) ?? this.#waiting.get(key)?.promise;
    if (known) return known;
    const waiter = Promise.withResolvers<Drawn<Value>>();
    this.#waiting.set(key, waiter);
    this.#send(key);
    return waiter.promise;
  }

  #send(key: string): void {
    if (!this.#worker) {
      this.#worker = this.#start();
      this.#worker.addEventListener("message", ({ data }: MessageEvent<string>) => this.#answered(data));
      this.#worker.addEventListener("error", () => this.#giveUp(Infinity, "The renderer could not be loaded."));
    }
    this.#worker.postMessage(key);
    this.#deadline ??= this.#startDeadline();
  }

  #startDeadline(): ReturnType<typeof setTimeout> {
    return setTimeout(() => this.#giveUp(1, "It took too long."), DEADLINE_MS);
  }

  #answered(answer: string): void {
    const [first] = this.#waiting;
    if (!first) return;
    const [key, waiter] = first;
    const drawn = JSON.parse(answer) as Drawn<Value>;
    this.#waiting.delete(key);
    this.#keep(key, answer);
    waiter.resolve(drawn);
    clearTimeout(this.#deadline);
    this.#deadline = this.#waiting.size > 0 ? this.#startDeadline() : undefined;
  }

  #keep(key: string, answer: string): void {
    this.#kept.set(key, answer);
    this.#keptLength += answer.length;
    for (const [oldest, { length }] of this.#kept) {
      if (this.#kept.size <= KEPT_DRAWINGS && this.#keptLength <= KEPT_LENGTH) break;
      this.#kept.delete(oldest);
      this.#keptLength -= length;
    }
  }

  /** Ends the worker and fails the oldest requests. A new worker takes the others. */
  #giveUp(count: number, problem: string): void {
    this.#worker?.terminate();
    clearTimeout(this.#deadline);
    this.#worker = this.#deadline = undefined;
    for (const [key, waiter] of [...this.#waiting].slice(0, count)) {
      this.#waiting.delete(key);
      waiter.resolve({ problem });
    }
    for (const key of this.#waiting.keys()) this.#send(key);
  }
}
