// Conditional requests, rate limits and paging, for the forges whose programs pass HTTP through.
import { Refusal } from "tau/kit";

const MAX_CACHED_LENGTH = 16_000_000;
const MAX_PAGES = 40;
/** The share of a rate limit that polling leaves for the user's own calls. */
const RESERVE = 0.1;
const DEFAULT_PAUSE_MS = 60_000;
const MAX_PAUSE_MS = 3_600_000;

export interface Reply {
  readonly status: number;
  /** By names in lower case. */
  readonly headers: ReadonlyMap<string, string>;
  readonly body: string;
}

/** Reads a status line and headers as `--include` prints them, and the body after them. */
export function replyIn(text: string): Reply | undefined {
  const [head, status] = /^HTTP\/\S+ (\d{3}).*\r?\n?(?:.+\r?\n)*(?:\r?\n)?/.exec(text) ?? [];
  if (head === undefined) return undefined;
  const fields = Array.from(head.matchAll(/^([\w-]+): *(.*)/gm), ([, name = "", value = ""]): [string, string] => [
    name.toLowerCase(),
    value.trim(),
  ]);
  return { status: Number(status), headers: new Map(fields), body: text.slice(head.length) };
}

/** A server's refusal of one call. */
export class HttpError extends Refusal {
  readonly status: number;

  constructor(status: number, { code, message }: Refusal) {
    super(code, message);
    this.status = status;
  }

  /** Gives a `catch` handler that passes over what does not exist, or what the login may not see. */
  static unlessHidden(this: void, error: unknown): undefined {
    if (!(error instanceof HttpError) || ![403, 404, 410].includes(error.status)) throw error;
  }
}

/** What the servers have said about their answers' versions and about their rate limits. */
export class Traffic {
  readonly #now: () => number;
  /** The least recently used comes first. */
  readonly #cached = new Map<string, { etag: string; body: string }>();
  #cachedLength = 0;
  readonly #limits = new Map<string, { until: number; isExhausted: boolean }>();

  constructor(now: () => number = Date.now) {
    this.#now = now;
  }

  /** How long polling should leave that host alone. */
  pauseMs(host: string): number {
    return Math.max(0, (this.#limits.get(host)?.until ?? 0) - this.#now());
  }

  /** Makes one call through `send`, which is given the ETag to send with it. A 304 comes back as the earlier answer. */
  async call(host: string, method: string, path: string, send: (etag?: string) => Promise<Reply>): Promise<Reply> {
    this.#refuseIfExhausted(host);
    const key = `${method} ${host} ${path}`;
    const known = this.#cached.get(key);
    const reply = await send(known?.etag);
    this.#noteLimits(host, reply);
    if (reply.status >= 400) this.#refuseIfExhausted(host);
    const isUnchanged = known && reply.status === 304;
    const etag = reply.headers.get("etag");
    if (isUnchanged) this.#remember(key, known);
    else if (method === "GET" && reply.status === 200 && etag) this.#remember(key, { etag, body: reply.body });
    return isUnchanged ? { ...reply, status: 200, body: known.body } : reply;
  }

  #refuseIfExhausted(host: string): void {
    const minutes = Math.ceil(this.pauseMs(host) / 60_000);
    if (minutes > 0 && this.#limits.get(host)?.isExhausted)
      throw new Refusal("busy", `The rate limit of ${host} is used up. Try again in ${minutes} min.`);
  }

  #noteLimits(host: string, { status, headers, body }: Reply): void {
    const [limit = 0, remaining = 0, reset = 0] = ["limit", "remaining", "reset"].map((name) =>
      Number(headers.get(`x-ratelimit-${name}`) ?? headers.get(`ratelimit-${name}`)),
    );
    const retryAfterMs = Number(headers.get("retry-after")) * 1000;
    const isExhausted =
      status === 429 || (status === 403 && (remaining === 0 || retryAfterMs > 0 || /rate limit/i.test(body)));
    const isLow = remaining < limit * RESERVE;
    if (!isExhausted && !isLow) return;
    const untilReset = isLow ? reset * 1000 - this.#now() : 0;
    const pause = [retryAfterMs, untilReset].find((ms) => ms > 0) ?? DEFAULT_PAUSE_MS;
    // An answer that was already under way must not lift a refusal.
    if (isExhausted || this.pauseMs(host) === 0)
      this.#limits.set(host, { until: this.#now() + Math.min(pause, MAX_PAUSE_MS), isExhausted });
  }

  #remember(key: string, answer: { etag: string; body: string }): void {
    this.#cachedLength += answer.body.length - (this.#cached.get(key)?.body.length ?? 0);
    this.#cached.delete(key);
    this.#cached.set(key, answer);
    for (const [oldest, { body }] of this.#cached) {
      if (this.#cachedLength <= MAX_CACHED_LENGTH) return;
      this.#cached.delete(oldest);
      this.#cachedLength -= body.length;
    }
  }
}

/** Loads pages of `size` items until one is short. It refuses rather than return a part, which could hide a failure. */
export async function allPages<Item>(size: number, load: (page: number) => Promise<Item[]>): Promise<Item[]> {
  const items: Item[] = [];
  for (let page = 1; page <= MAX_PAGES; page++) {
    const more = await load(page);
    items.push(...more);
    if (more.length < size) return items;
  }
  throw new Refusal("failed", `Tau reads at most ${size * MAX_PAGES} checks or comments of one kind.`);
}
