import { type Drafts, isBlank } from "../../machines/client/drafts.ts";
import type { Store } from "../../machines/client/store.ts";

/** The thread or draft that the address names. One that names neither opens a new draft. */
export function idInAddress(drafts: Drafts): string {
  const query = new URLSearchParams(location.search);
  const thread = query.get("thread");
  if (thread) return thread;
  const kept = query.get("draft");
  if (kept && drafts.of(kept).fresh) return kept;
  const id = crypto.randomUUID();
  drafts.change(id, { fresh: { at: Date.now(), cwd: query.get("project") ?? undefined } });
  return id;
}

/** Keeps the address and the route in step, so that Back, a reload and a bookmark all work. */
export function followAddress(route: Store<{ readonly id: string }>, drafts: Drafts): void {
  let shown = route.current.id;
  const write = (): void => {
    const { id } = route.current;
    const search = `?${drafts.of(id).fresh ? "draft" : "thread"}=${encodeURIComponent(id)}`;
    // An empty draft is dropped when it is left, so Back has nothing to return to.
    const replaces = id === shown || (location.search.startsWith("?draft=") && isBlank(drafts.of(shown)));
    if (search !== location.search) history[replaces ? "replaceState" : "pushState"](null, "", search);
    shown = id;
  };
  write();
  route.subscribe(write);
  drafts.subscribe(write);
  addEventListener("popstate", () => {
    // A sign-in link's fragment changes the address too.
    if (location.hash === "") route.set({ id: (shown = idInAddress(drafts)) });
  });
}
