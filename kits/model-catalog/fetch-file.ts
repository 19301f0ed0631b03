import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { readAtMost } from "tau/kit/host";
import { isLocal, isUsable } from "./source.ts";

export const NO_FILE = "There is no file at the address.";
const DEADLINE_MS = 30_000;
const MAX_REDIRECTS = 5;

export class Refused extends Error {}

/** `undefined` if there is no such file. */
async function open(url: URL, signal: AbortSignal, redirects = 0): Promise<AsyncIterable<Uint8Array> | undefined> {
  if (url.protocol === "file:") {
    const found = await stat(url).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
    });
    return found?.isFile() ? createReadStream(url, { signal }) : undefined;
  }
  const { status, headers, body } = await fetch(url, { signal, redirect: "manual", cache: "no-cache" });
  if (status === 200 && body) return body;
  await body?.cancel();
  if (status === 404) return undefined;
  const location = headers.get("location");
  if (status < 300 || status > 399 || location === null) throw new Error(`The server answered ${status}.`);
  const next = new URL(location, url);
  // This also keeps an offline host from being redirected off this computer.
  if (next.protocol === "file:" || !isUsable(next) || isLocal(next) !== isLocal(url))
    throw new Refused("It redirects to an unencrypted address, or between this machine and another.");
  if (redirects === MAX_REDIRECTS) throw new Refused(`It redirects more than ${MAX_REDIRECTS} times.`);
  return open(next, signal, redirects + 1);
}

async function read(url: URL, maxBytes: number, signal: AbortSignal): Promise<Buffer | undefined> {
  const stream = await open(url, signal);
  if (!stream) return undefined;
  const bytes = await readAtMost(stream, maxBytes);
  if (!bytes) throw new Refused(`It is larger than ${(maxBytes / 1000).toLocaleString("en")} kB.`);
  return bytes;
}

/** `undefined` if there is no such file. What it throws is worded for the user. */
export async function fetchFile(url: URL, maxBytes: number, abandoned: AbortSignal): Promise<Buffer | undefined> {
  const late = AbortSignal.timeout(DEADLINE_MS);
  try {
    return await read(url, maxBytes, AbortSignal.any([abandoned, late]));
  } catch (error) {
    if (late.aborted) throw new Error(`It took over ${DEADLINE_MS / 1000} seconds.`, { cause: error });
    // `fetch` keeps what went wrong in the cause of its error.
    const inner = error instanceof TypeError ? (error.cause as NodeJS.ErrnoException | undefined) : undefined;
    throw inner ? new Error(`The request failed (${inner.code ?? inner.message}).`, { cause: error }) : error;
  }
}
