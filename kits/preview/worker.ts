import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "tau/kit";
import { actors, type HostPart, serve } from "tau/kit/host";
import { callTool, toRefusal } from "./calls.ts";
import { launchChromium } from "./chromium.ts";
import { OnDemand } from "./on-demand.ts";
import { servePage } from "./page-messages.ts";
import { SIZES, type Status } from "./protocol.ts";
import { type Dependencies, ThreadPage } from "./thread-page.ts";
import type { ToolName } from "./tools.ts";
import { BROWSER_STOPPED, browsing } from "./worker-protocol.ts";

const MAX_OPEN_PAGES = 8;
/** How long the browser stays after its last page has closed. */
const BROWSER_IDLE_MS = 1000;
/** However fast a page logs or navigates, its status goes out at this pace. */
const STATUS_INTERVAL_MS = 40;

interface Entry {
  readonly page: ThreadPage;
  readonly served: ReturnType<typeof serve>;
  /** A model may make several calls at once, and means them in order. */
  lastCall: Promise<unknown>;
}

export default ((host) => {
  const entries = new Map<string, Entry>();
  const calls = new Map<string, AbortController>();
  const changed = new Set<string>();
  let nextChange = Promise.withResolvers<void>();
  let underWay = 0;
  const pages = (): ThreadPage[] => [...entries.values()].map(({ page }) => page);

  const deps: Dependencies = {
    peer: host.peer,
    proxies: new Set(),
    chromium: new OnDemand({
      launch: (cleanUp, end) =>
        launchChromium(host, cleanUp, () => {
          for (const page of pages()) page.ended(BROWSER_STOPPED);
          end();
        }),
      idleMs: () => BROWSER_IDLE_MS,
      changed: () => nextChange.resolve(),
    }),
    async makeRoom() {
      const live = pages().filter(({ life }) => life.is("open") || life.is("launching"));
      if (live.length <= MAX_OPEN_PAGES) return;
      const [oldest] = live.filter(({ life }) => life.is({ open: "unused" })).toSorted((a, b) => a.usedAt - b.usedAt);
      if (!oldest) throw new Refusal("busy", `${MAX_OPEN_PAGES} other threads are using Preview. Try again soon.`);
      await oldest.life.end();
    },
    changed(thread) {
      changed.add(thread);
      nextChange.resolve();
    },
  };
  const entryOf = (thread: string): Entry => {
    const known = entries.get(thread);
    if (known) return known;
    const page = new ThreadPage(thread, deps);
    const entry = { page, served: servePage(page), lastCall: Promise.resolve() };
    entries.set(thread, entry);
    return entry;
  };
  const isAlive = (): boolean =>
    underWay > 0 || !deps.chromium.is("closed") || pages().some(({ life }) => !life.is("closed"));
  const counted = <Result>(work: Promise<Result>): Promise<Result> => {
    underWay++;
    return work.finally(() => {
      underWay--;
      nextChange.resolve();
    });
  };

  const served = serve(browsing.protocol, {
    async open({ thread, cwd, address, size = { ...SIZES.desktop, fits: true } }) {
      const { page } = entryOf(thread);
      page.cwd = cwd;
      await counted(page.open(address, page.status.url === undefined ? size : undefined)).catch((error: unknown) => {
        // Once the page is on its way, its status tells how it went.
        if (error instanceof Refusal && error.message !== page.status.problem) throw error;
        if (!(error instanceof Refusal) && !/interrupted|ERR_ABORTED|closed/.test(String(error)))
          throw toRefusal(error);
      });
    },
    call({ id, thread, cwd, tool, input }) {
      const [entry, stop] = [entryOf(thread), new AbortController()];
      calls.set(id, stop);
      entry.page.cwd = cwd;
      const calling = entry.lastCall.then(() => callTool(entry.page, tool as ToolName, JSON.parse(input), stop.signal));
      entry.lastCall = Promise.allSettled([calling]);
      return counted(calling).finally(() => calls.delete(id));
    },
    cancel: ({ id }) => calls.get(id)?.abort(),
    end: ({ thread }) => entries.get(thread)?.page.life.end(),
    async changes() {
      if (changed.size === 0 && isAlive()) await nextChange.promise;
      await sleep(STATUS_INTERVAL_MS);
      nextChange = Promise.withResolvers();
      const told = [...changed];
      changed.clear();
      return { pages: told.map((thread): [string, Status] => [thread, entryOf(thread).page.status]), alive: isAlive() };
    },
    async page({ thread, type, payload }, envelope) {
      const { page, served: own } = entryOf(thread);
      using _held = page.hold();
      return await own.handlers[type]?.(payload, envelope);
    },
  });
  return [actors.of(() => served)];
}) satisfies HostPart;
