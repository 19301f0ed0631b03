import { readOnce, Refusal, threadAt, type ThreadRow } from "tau/kit";
import { format, kitState, Store, StoredValue } from "tau/kit/view";
import * as z from "zod/mini";
import { bodyOf, type Occasion, occasionOf } from "./occasions.ts";
import { push } from "./protocol.ts";
import { pushSwitch } from "./push-switch.ts";
import { followPresence, followVisibleThread } from "./visible-thread.ts";

export const notifier = kitState((workbench, life) => {
  const { storage, list, peer, settingsRoute, whereabouts } = workbench;
  const { attention } = workbench.platform;
  const { signal, atEnd } = life;
  /** The occasions that are switched off, and `badge`. */
  const muted = new StoredValue(storage, "tau.notifications.muted", z.array(z.string()), [], signal);
  const offered = new StoredValue(storage, "tau.notifications.offered", z.boolean(), false, signal);
  const permission = new Store(attention.permission());
  const visibleThread = followVisibleThread(workbench, life);
  const isPresent = followPresence(life);
  const statuses = new Map<string, ThreadRow["status"]>();
  /** The threads that have notified the user and have not been viewed since. */
  const unseen = new Map<string, Occasion>();

  const seen = (thread: string): unknown =>
    isPresent() && workbench.access.current !== "read" && peer.send(push, "seen", { thread });
  const count = (): void => {
    if (visibleThread.current && unseen.delete(visibleThread.current.thread)) seen(visibleThread.current.thread);
    const heard = [...unseen.values()].filter((occasion) => !muted.current.includes(occasion));
    attention.setBadge(muted.current.includes("badge") ? 0 : heard.length);
  };
  const askPermission = async (): Promise<void> => {
    await attention.askPermission();
    permission.set(attention.permission());
  };
  const open = (id: string): void => {
    workbench.overlay.set(undefined);
    settingsRoute.set(undefined);
    workbench.navigation.openThread(id);
  };

  const call = async ({ id, title, status }: ThreadRow, occasion: Occasion): Promise<void> => {
    // A row does not say whether the user stopped the turn, nor what failed.
    const view = await readOnce(peer, threadAt(id))
      .catch(Refusal.ignore("not-found"))
      .catch(workbench.logged("A thread could not be read for its notification"));
    if (!view || signal.aborted || view.info.status !== status || statuses.get(id) !== status) return;
    if (view.info.outcome?.kind === "stopped") return;
    unseen.set(id, occasion);
    count();
    if (!unseen.has(id) || muted.current.includes(occasion)) return;
    if (attention.permission() === "granted")
      attention.notify({
        title: format.title(title),
        body: bodyOf(occasion, view),
        tag: id,
        onClick: () => open(id),
      });
    else if (attention.permission() === "default" && !offered.current) {
      offered.set(true);
      workbench.toast("Tau can notify you when a thread calls while you look elsewhere.", {
        action: { label: "Turn on", run: askPermission },
      });
    }
  };
  const hear = (row: ThreadRow, isNews: boolean): void => {
    const before = statuses.get(row.id);
    if (before === row.status) return;
    statuses.set(row.id, row.status);
    const occasion = occasionOf(before, row.status);
    if (unseen.delete(row.id)) count();
    if (!occasion) return;
    if (visibleThread.current?.thread === row.id) return void seen(row.id);
    if (isNews || before !== undefined) return workbench.attempt(() => call(row, occasion));
    // The thread was already waiting before this page opened, so it gets a badge but no notification.
    unseen.set(row.id, occasion);
    count();
  };
  const handleAll = (): unknown =>
    list.current.status === "ready" && list.current.state.rows.forEach((row) => hear(row, false));

  atEnd(
    list.subscribe((event) => {
      if (event?.type === "row-changed") hear(event.row, true);
      else if (event?.type === "row-removed" && unseen.delete(event.id)) count();
      else if (!event || event.type === "rows-replaced") handleAll();
    }),
  );
  for (const source of [visibleThread, muted]) atEnd(source.subscribe(() => unseen.size > 0 && count()));
  const dismiss = (): unknown => visibleThread.current && attention.dismiss?.(visibleThread.current.thread);
  atEnd(visibleThread.subscribe(dismiss));
  dismiss();
  attention.onPushTapped?.(
    (thread) => (whereabouts.machine === undefined ? open(thread) : whereabouts.go(undefined, { thread })),
    signal,
  );
  // The user may have been to the browser's own settings.
  addEventListener("focus", () => permission.set(attention.permission()), { signal });
  atEnd(() => attention.setBadge(0));
  handleAll();
  return { muted, permission, askPermission, pushes: pushSwitch(workbench, muted, life) };
});
