/** A stretch of code, and the class that colours it. */
export type Coloured = readonly [text: string, kind: string];

export interface HighlightRequest {
  readonly request: number;
  /** Identifies the code block, so that the worker can continue from its last grammar state. */
  readonly block: string;
  readonly language: string;
  /** The code from its start, in chunks of whole lines. Only the last is coloured. */
  readonly chunks: readonly string[];
}

export interface HighlightReply {
  readonly request: number;
  readonly coloured?: Coloured[];
}

/** Until the page is this old, it has more urgent things to load than colours. */
const START_UP_MS = 1200;

const waiting = new Map<number, (coloured?: Coloured[]) => void>();
let started: Promise<Worker> | undefined;
let requests = 0;

async function startWorker(): Promise<Worker> {
  await new Promise((resolve) => setTimeout(resolve, START_UP_MS - performance.now()));
  const worker = new Worker(new URL("./highlight-worker.ts", import.meta.url), { type: "module" });
  worker.addEventListener("message", ({ data }: MessageEvent<HighlightReply>) => {
    waiting.get(data.request)?.(data.coloured);
    waiting.delete(data.request);
  });
  return worker;
}

/** Resolves with `undefined` for a language that it does not know. */
export async function highlight(asked: Omit<HighlightRequest, "request">): Promise<Coloured[] | undefined> {
  const worker = await (started ??= startWorker());
  const request = ++requests;
  worker.postMessage({ ...asked, request } satisfies HighlightRequest);
  return new Promise((resolve) => waiting.set(request, resolve));
}
