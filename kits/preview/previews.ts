import { rm } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { Refusal } from "tau/kit";
import { type defineTool, services } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import type { Call, KitHost } from "../common/host-api.ts";
import { folderOf, PROFILE_FILE } from "./folders.ts";
import { previewProtocol } from "./protocol.ts";
import { MIME, Screenshots } from "./screenshots.ts";
import type { Statuses } from "./statuses.ts";
import { BROWSER_STOPPED, browsing } from "./worker-protocol.ts";

type ToolOutput = Awaited<ReturnType<Parameters<typeof defineTool>[0]["run"]>>;

/** The host's proxy for the worker's pages. */
export class Previews {
  readonly screenshots: Screenshots;
  readonly #peer: Peer;
  readonly #logged: KitHost["logged"];
  readonly #statuses: Statuses;
  readonly #following = pLimit(1);

  constructor(host: KitHost, statuses: Statuses) {
    this.#peer = host.peer;
    this.#logged = host.logged;
    this.#statuses = statuses;
    this.screenshots = new Screenshots(host);
  }

  async call(tool: string, { id, thread, cwd, input, signal }: Call): Promise<ToolOutput> {
    signal.throwIfAborted();
    const cancel = (): void =>
      void this.#peer
        .ask(browsing, "cancel", { id })
        .catch(Refusal.ignore("disconnected"))
        .catch(this.#logged("A Preview call could not be cancelled"));
    signal.addEventListener("abort", cancel);
    try {
      const asked = this.#peer.ask(browsing, "call", { id, thread, cwd, tool, input: JSON.stringify(input) });
      const { text, jpeg, title = "" } = await this.#followed(asked);
      if (!jpeg) return text;
      await this.screenshots.add(thread, title, jpeg);
      return { text, images: [{ mime: MIME, data: Buffer.from(jpeg).toString("base64") }] };
    } finally {
      signal.removeEventListener("abort", cancel);
    }
  }

  /** A client's message. */
  async ask(thread: string, type: string, payload: object): Promise<unknown> {
    if (type === "open") return this.#open(thread, payload);
    if (type === "forget") return this.#forget(thread);
    if (this.#statuses.of(thread).phase === "closed") throw new Refusal("not-found", "The page has closed.");
    return this.#peer.ask(browsing, "page", { thread, type, payload }).catch(rethrowAsFailure);
  }

  async remove(thread: string): Promise<void> {
    await this.#forget(thread);
    await this.screenshots.erase(thread);
  }

  async #open(thread: string, payload: object): Promise<void> {
    const { cwd: path, ...wanted } = previewProtocol.messages.open.payload.parse(payload);
    const cwd = await this.#peer.ask(services, "resolve-folder", { path });
    await this.#followed(this.#peer.ask(browsing, "open", { thread, cwd, ...wanted }));
  }

  async #forget(thread: string): Promise<void> {
    // This also applies to a page that is listed as closed, which may still be saving its profile.
    if (this.#statuses.known.has(thread))
      await this.#peer
        .ask(browsing, "end", { thread })
        .catch(Refusal.ignore("disconnected"))
        .catch(this.#logged("A thread's preview could not be closed"));
    await rm(join(await folderOf(this.#peer, thread), PROFILE_FILE), { force: true });
  }

  /** Follows the worker's changes during a request that may start a browser, and for as long as that browser lives. */
  #followed<Reply>(asked: Promise<Reply>): Promise<Reply> {
    this.#follow();
    return asked.catch(rethrowAsFailure).finally(() => this.#follow());
  }

  #follow(): void {
    if (this.#following.pendingCount > 0) return;
    void this.#following(async () => {
      try {
        for (let changes; changes?.alive !== false;) {
          changes = await this.#peer.ask(browsing, "changes", {});
          for (const [thread, status] of changes.pages) this.#statuses.set(thread, status);
        }
      } catch (error) {
        if (!Refusal.is(error, "disconnected")) this.#logged("The previews could not be followed")(error);
        for (const [thread, { phase, url }] of this.#statuses.known)
          if (phase !== "closed") this.#statuses.set(thread, { phase: "closed", url, problem: BROWSER_STOPPED });
      }
    });
  }
}

/** A client would ask again after `disconnected`. */
function rethrowAsFailure(error: unknown): never {
  throw Refusal.is(error, "disconnected") ? new Refusal("failed", BROWSER_STOPPED) : error;
}
