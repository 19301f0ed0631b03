import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 8;

/** Walks a long synchronous sequence without holding up the event loop. */
export async function* paced<Value>(values: Iterable<Value>): AsyncGenerator<Value> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (const value of values) {
    yield value;
    if (performance.now() < sliceEnd) continue;
    await nextTurn();
    sliceEnd = performance.now() + SLICE_MS;
  }
}
