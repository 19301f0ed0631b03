import { createHash } from "node:crypto";
import type { FileHandle } from "node:fs/promises";
import { isLocal, urlProblem, type Release } from "./release.ts";

const MAX_REDIRECTS = 5;

/** What a long step is given. */
export interface Watcher {
  readonly signal: AbortSignal;
  readonly progressed: (done: number, total: number) => void;
}

async function open(
  url: URL,
  offline: boolean,
  signal: AbortSignal,
  redirects = 0,
): Promise<ReadableStream<Uint8Array>> {
  const objection = urlProblem(url, offline);
  if (objection) throw new Error(redirects > 0 ? `The download is redirected. ${objection}` : objection);
  const { status, headers, body } = await fetch(url, { signal, redirect: "manual" });
  if (status === 200 && body) return body;
  await body?.cancel();
  const location = headers.get("location");
  if (status < 300 || status > 399 || location === null) throw new Error(`${url.host} answered ${status}.`);
  if (redirects === MAX_REDIRECTS) throw new Error(`The download is redirected more than ${MAX_REDIRECTS} times.`);
  const next = new URL(location, url);
  if (isLocal(next) && !isLocal(url)) throw new Error(`${url.host} redirects to this machine.`);
  return open(next, offline, signal, redirects + 1);
}

/** Streams the archive into a file. Throws unless it has the release's size and SHA-256. */
export async function download(
  { url, size, sha256 }: Release,
  file: FileHandle,
  offline: boolean,
  { signal, progressed }: Watcher,
): Promise<void> {
  const digest = createHash("sha256");
  const expected = `the ${size.toLocaleString("en")} bytes that it should have`;
  // Counted here, since a server that compresses states another length.
  let received = 0;
  try {
    for await (const chunk of await open(new URL(url), offline, signal)) {
      if ((received += chunk.length) > size) throw new Error(`The archive is larger than ${expected}.`);
      digest.update(chunk);
      await file.appendFile(chunk);
      progressed(received, size);
    }
  } catch (error) {
    // `fetch` keeps what went wrong in the cause of its error.
    const inner = error instanceof TypeError ? (error.cause as NodeJS.ErrnoException | undefined) : undefined;
    if (!inner) throw error;
    const what = received > 0 ? "was interrupted" : "failed";
    throw new Error(`The connection to ${new URL(url).host} ${what} (${inner.code ?? inner.message}).`, {
      cause: error,
    });
  }
  if (received < size) throw new Error(`The archive ends after ${received.toLocaleString("en")} of ${expected}.`);
  if (digest.digest("hex") !== sha256)
    throw new Error("The archive's SHA-256 checksum does not match, so it was not unpacked.");
}
