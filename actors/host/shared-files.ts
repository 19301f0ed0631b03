import { randomBytes } from "node:crypto";
import { constants, open, realpath, stat } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { basename } from "node:path";
import { pipeline } from "node:stream/promises";
import parseRange from "range-parser";

export const SHARED_PATH = "/shared/";
export const SHARED_FOR_MS = 3_600_000;

/** Whatever the file holds, it has no origin, runs nothing and fetches nothing. */
const CSP = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'";

interface Share {
  readonly path: string;
  readonly mime: string;
  /** Differs for another file, and once this one has changed. */
  readonly stamp: string;
  readonly until: number;
}

/** Addresses for single files, for elements that fetch by themselves and so cannot sign in. */
export class SharedFiles {
  readonly #now: () => number;
  readonly #shares = new Map<string, Share>();

  constructor(now: () => number) {
    this.#now = now;
  }

  /** An unchanged file keeps its address, so that asking again does not restart playback. */
  async share(given: string, mime: string): Promise<string> {
    const path = await realpath(given);
    const { size, mtimeMs } = await stat(path);
    const stamp = JSON.stringify([path, mime, size, mtimeMs]);
    for (const [address, { until }] of this.#shares) if (until <= this.#now()) this.#shares.delete(address);
    const known = this.#shares.entries().find(([, share]) => share.stamp === stamp)?.[0];
    // A browser titles and saves a file by the end of its address.
    const name = encodeURIComponent(basename(path));
    const address = known ?? `${SHARED_PATH}${randomBytes(24).toString("base64url")}/${name}`;
    this.#shares.set(address, { path, mime, stamp, until: this.#now() + SHARED_FOR_MS });
    return address;
  }

  handle(request: IncomingMessage, response: ServerResponse): void {
    response.setHeader("Content-Security-Policy", CSP).setHeader("Cache-Control", "no-store");
    this.#send(request, response).catch(() =>
      response.headersSent ? response.destroy() : response.writeHead(404).end("This link has expired.\n"),
    );
  }

  async #send({ url = "", method, headers }: IncomingMessage, response: ServerResponse): Promise<void> {
    const share = this.#shares.get(url);
    // A link may have taken the place of the file or of a folder above it.
    if (!share || share.until <= this.#now() || (await realpath(share.path)) !== share.path) throw new Error("Ended");
    await using file = await open(share.path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = await file.stat();
    if (!stats.isFile()) throw new Error("Not a plain file");
    const { size } = stats;
    const ranges = headers.range === undefined ? undefined : parseRange(size, headers.range);
    if (ranges === -1) return void response.writeHead(416, { "Content-Range": `bytes */${size}` }).end();
    const range = Array.isArray(ranges) && ranges.type === "bytes" && ranges.length === 1 ? ranges[0] : undefined;
    const { start, end } = range ?? { start: 0, end: size - 1 };
    response.writeHead(range ? 206 : 200, {
      "Content-Type": share.mime,
      "Content-Length": end - start + 1,
      "Accept-Ranges": "bytes",
      ...(range && { "Content-Range": `bytes ${start}-${end}/${size}` }),
    });
    if (method === "HEAD" || size === 0) response.end();
    else await pipeline(file.createReadStream({ start, end, autoClose: false }), response);
  }
}
