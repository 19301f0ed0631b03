import { type Drafts, isBlank } from "../../machines/client/composer/drafts.ts";
import type { Form } from "../../machines/client/device/form.ts";
import { addressOn, queryOf } from "../../machines/client/link/host-location.ts";
import type { Readable, Store } from "../../machines/client/store.ts";
import { SHOWN_HOST_ID } from "./host-location.ts";

/** The thread or draft that the address names. One that names neither opens a new draft. */
function idInAddress(drafts: Drafts): string {
  const query = new URLSearchParams(location.search);
  const thread = query.get("thread");
  if (thread) return thread;
  const kept = query.get("draft");
  if (kept && (drafts.of(kept).fresh || drafts.wasStarted(kept))) return kept;
  const id = crypto.randomUUID();
  drafts.change(id, { fresh: { at: Date.now(), cwd: query.get("project") ?? undefined } });
  return id;
}

/** What the address says to show. A kit's page has a new draft behind it. */
export function routeInAddress(drafts: Drafts): { id: string; page?: string } {
  return { id: idInAddress(drafts), page: new URLSearchParams(location.search).get("view") ?? undefined };
}

export function namesThread(): boolean {
  const query = new URLSearchParams(location.search);
  return ["thread", "draft", "project", "view"].some((name) => query.has(name));
}

/** Marks the history entry that Settings had, so that the next navigation can reuse it. */
const REUSABLE_ENTRY = "spent";

type SettingsPlace = { readonly page?: string; readonly project?: string } | undefined;

export function settingsInAddress(): SettingsPlace {
  const query = new URLSearchParams(location.search);
  const page = query.get("settings") ?? query.get("page");
  return page === null ? undefined : { page: page || undefined, project: query.get("level") ?? undefined };
}

/** Syncs the address with the route, so that Back, a reload and a bookmark all work. A phone does this elsewhere. */
export function followAddress(
  route: Store<{ readonly id: string; readonly page?: string }>,
  settings: Store<SettingsPlace>,
  drafts: Drafts,
  form: Readable<Form>,
  /** The user has gone back or forward, away from whatever was open. */
  leaving: () => void,
): void {
  let shown = route.current.id;
  let following = false;
  const write = (): void => {
    if (following || form.current === "phone") return;
    const query = new URLSearchParams(queryOf(route.current, drafts));
    const { id } = route.current;
    if (settings.current) query.set("settings", settings.current.page ?? "");
    if (settings.current?.project !== undefined) query.set("level", settings.current.project);
    const search = addressOn(SHOWN_HOST_ID, Object.fromEntries(query));
    // An empty draft is dropped when it is left, so Back cannot return to it. The same goes for closed Settings.
    const leavesNothing =
      history.state === REUSABLE_ENTRY ||
      (id !== shown && location.search.startsWith("?draft=") && isBlank(drafts.of(shown)));
    const [wasInSettings, isInSettings] = [settingsInAddress() !== undefined, settings.current !== undefined];
    const replaces = leavesNothing || (id === shown && (wasInSettings || !isInSettings));
    const state = wasInSettings && !isInSettings && id === shown ? REUSABLE_ENTRY : null;
    if (search !== location.search) history[replaces ? "replaceState" : "pushState"](state, "", search);
    shown = id;
  };
  write();
  for (const source of [route, settings, drafts, form]) source.subscribe(write);
  addEventListener("popstate", () => {
    // A sign-in link's fragment changes the address too.
    if (location.hash !== "" || form.current === "phone") return;
    leaving();
    following = true;
    settings.set(settingsInAddress());
    const named = routeInAddress(drafts);
    shown = named.id;
    if (shown !== route.current.id) route.set(named);
    following = false;
    write();
  });
}
