import type { LookupAddress } from "node:dns";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf, Refusal } from "tau/kit";
import { services } from "tau/kit/host";
import * as z from "zod/mini";
import type { Peer } from "../common/api.ts";
import { addressOf, FILES_ORIGIN } from "./address.ts";
import type { Chromium } from "./chromium.ts";
import { ConsoleLog } from "./console-log.ts";
import { logUnlessGone } from "./failures.ts";
import { folderOf, PROFILE_FILE } from "./folders.ts";
import { admit, type ExecutionPolicy, portOf } from "./guard.ts";
import { OnDemand } from "./on-demand.ts";
import { fileAt, type Folders, serveFile } from "./project-files.ts";
import { type Size, SIZES, type Status } from "./protocol.ts";
import { GuardedProxy } from "./proxy.ts";
import type { Tab } from "./tab.ts";
import { Visit, type VisitOwner } from "./visit.ts";

const IDLE_MINUTES = 10;
const LOAD_DEADLINE_MS = 30_000;
const KEPT_FAILURES = 50;
const idleMinutes = z.number().check(z.positive(), z.maximum(1440));

export interface Dependencies {
  readonly peer: Peer;
  readonly chromium: OnDemand<Chromium>;
  /** The proxies of all pages, so that no page can reach one. */
  readonly proxies: Set<GuardedProxy>;
  /** Refuses if no more pages may open. */
  makeRoom(): Promise<void>;
  changed(thread: string): void;
}

const placeOf = (url: URL): string => `${url.hostname}:${portOf(url)}`;

/** One thread's page, whether it is open or not. */
export class ThreadPage implements VisitOwner {
  readonly life: OnDemand<Visit>;
  readonly log = new ConsoleLog(() => this.changed());
  cwd = "";
  size: Size = SIZES.desktop;
  usedAt = 0;
  accepted: string[] | undefined;
  readonly #thread: string;
  readonly #deps: Dependencies;
  readonly #failures = new Map<string, string>();
  #proxy: GuardedProxy | undefined;
  #policy: ExecutionPolicy | undefined;
  #idleMs = 0;
  #url: string | undefined;
  #problem: string | undefined;

  constructor(thread: string, deps: Dependencies) {
    this.#thread = thread;
    this.#deps = deps;
    this.life = new OnDemand({
      launch: (cleanUp) => this.#launch(cleanUp),
      idleMs: () => this.#idleMs,
      changed: () => this.changed(),
    });
  }

  get status(): Status {
    const visit = this.life.value;
    if (!visit)
      return { phase: this.life.is("launching") ? "opening" : "closed", url: this.#url, problem: this.#problem };
    const counts = { logged: this.log.revision, errors: this.log.errorsSince(0).length };
    return { phase: "open", ...visit.status, ...counts, url: this.#url, size: this.size };
  }

  get front(): Tab {
    const tab = this.life.value?.front;
    if (tab) return tab;
    const last = this.#url ? ` It was at ${this.#url}.` : "";
    throw new Refusal("not-found", `${this.#problem ?? "No page is open."}${last} Use preview_open.`);
  }

  changed(): void {
    this.#url = this.life.value?.status.url ?? this.#url;
    this.#deps.changed(this.#thread);
  }

  ended(problem: string): void {
    if (!this.life.is("open")) return;
    this.#problem = problem;
    void this.life.end();
  }

  failureAt(url: string): string | undefined {
    return this.#failures.get(placeOf(new URL(url)));
  }

  hold(): Disposable {
    this.usedAt = performance.now();
    return this.life.hold();
  }

  /** Refuses an address before any browser starts for it. Resolves with the HTTP status, once the page has loaded. */
  async open(address: string, size: Size | undefined, signal?: AbortSignal): Promise<number | undefined> {
    using _held = this.hold();
    const url = new URL(addressOf(address, this.cwd));
    await (url.origin === FILES_ORIGIN ? fileAt(url.pathname, await this.#folders()) : this.#admit(url));
    await this.life.value?.front?.answer(false);
    if (await this.life.value?.front?.hangs()) await this.life.end();
    if (size) await this.resize(size);
    if (!this.life.is("open")) this.#url = url.href;
    this.#problem = undefined;
    const visit = await this.life.open().catch((error: unknown) => {
      this.#problem = messageOf(error);
      this.changed();
      throw error;
    });
    await visit.closePopUps();
    const tab = this.front;
    this.startAfresh();
    tab.problem = undefined;
    // As in any browser, going to where the page is would not load it again if the address has a fragment.
    const options = { timeout: LOAD_DEADLINE_MS, signal, waitUntil: "domcontentloaded" } as const;
    const going = tab.page.url() === url.href ? tab.page.reload(options) : tab.page.goto(url.href, options);
    const response = await going.catch(async (error: unknown) => {
      if (messageOf(error).includes("Download is starting")) return null;
      if (tab.problem === undefined) throw error;
      // Otherwise Chromium's own error page would interrupt the next navigation.
      await tab.page
        .waitForURL(/^chrome-error:/, { timeout: 2000 })
        .catch(logUnlessGone("Preview could not wait for the error page", /net::ERR_|Timeout/));
      throw new Refusal("failed", tab.problem);
    });
    return response?.status();
  }

  /** What the last page has logged says nothing about the next. */
  startAfresh(): void {
    this.log.clear();
    this.#failures.clear();
  }

  async resize(size: Size): Promise<void> {
    this.size = size;
    this.changed();
    await this.life.value?.resize(size);
  }

  /** A policy that has become stricter also ends the connections that it would not have let through. */
  async currentPolicy(): Promise<ExecutionPolicy> {
    const policy = await this.#deps.peer.ask(services, "policy", { cwd: this.cwd });
    const hasChanged = !isDeepStrictEqual(policy, this.#policy);
    this.#policy = policy;
    if (hasChanged) await this.#proxy?.review();
    return policy;
  }

  async readSettings(): Promise<void> {
    const settings = await this.#deps.peer.ask(services, "settings", {});
    const minutes = idleMinutes.safeParse(settings.idleMinutes ?? IDLE_MINUTES).data;
    if (minutes === undefined)
      throw new Refusal("invalid", "The setting tau.preview/idleMinutes must be a number above 0, and at most 1440.");
    this.#idleMs = minutes * 60_000;
  }

  async #admit(url: URL): Promise<LookupAddress[]> {
    const { peer, proxies } = this.#deps;
    const [policy, { ports }] = await Promise.all([this.currentPolicy(), peer.ask(services, "own-listeners", {})]);
    return admit(url, { policy, ownPorts: [...ports, ...[...proxies].flatMap(({ port }) => port ?? [])] });
  }

  async #folders(): Promise<Folders> {
    return { cwd: this.cwd, state: (await this.#deps.peer.ask(services, "folders", {})).state };
  }

  #noteFailure(url: URL, reason: string): void {
    if (this.#failures.size >= KEPT_FAILURES) this.#failures.clear();
    if (this.#failures.get(placeOf(url)) !== reason) this.log.add("error", reason);
    this.#failures.set(placeOf(url), reason);
  }

  async #launch(cleanUp: AsyncDisposableStack): Promise<Visit> {
    const { peer, chromium, proxies } = this.#deps;
    await this.readSettings();
    cleanUp.use(chromium.hold());
    await this.#deps.makeRoom();
    const proxy = (this.#proxy = new GuardedProxy({
      admit: (url) => this.#admit(url),
      serveFile: async (request, response) => serveFile(request, response, await this.#folders()),
      failed: (url, reason) => this.#noteFailure(url, reason),
    }));
    proxies.add(cleanUp.use(proxy));
    cleanUp.defer(() => void proxies.delete(proxy));
    await proxy.listen();
    const profileFile = join(await folderOf(peer, this.#thread), PROFILE_FILE);
    return Visit.begin(await chromium.open(), { proxy, profileFile }, this, cleanUp);
  }
}
