import { format, kitState, Store, StoredValue } from "tau/kit/view";
import * as z from "zod/mini";
import { type HostInbox, hostInboxes, inboxEntries, openThreadOn } from "../inbox/api.ts";
import type { InboxItem } from "../inbox/protocol.ts";
import { followPresence } from "../thread-rail/api.ts";
import { bodyOf, InboxNews, occasionOf } from "./occasions.ts";
import { push } from "./protocol.ts";
import { pushSwitch } from "./push-switch.ts";
import { StandIn } from "./stand-in.ts";
import { followVisibleThread } from "./visible-thread.ts";

/** A host's clock may be this far behind the device's. */
const CLOCK_SKEW_MS = 300_000;

export const notifier = kitState((workbench, life) => {
  const { storage, peer, settingsRoute, whereabouts, kits } = workbench;
  const { attention } = workbench.platform;
  const { signal, atEnd } = life;
  /** The occasions that are switched off, and `badge`. */
  const muted = new StoredValue(storage, "tau.notifications.muted", z.array(z.string()), [], signal);
  const sound = new StoredValue(storage, "tau.notifications.sound", z.boolean(), false, signal);
  const offered = new StoredValue(storage, "tau.notifications.offered", z.boolean(), false, signal);
  const permission = new Store(attention.permission());
  const visibleThread = followVisibleThread(workbench, life);
  const isPresent = followPresence(life);
  const newsByHost = new Map<string | undefined, InboxNews>();
  const standIn = new StandIn(peer, () => (follow(), count()));
  const hosts = (): readonly HostInbox[] =>
    standIn.items ? [{ machine: whereabouts.machine, items: standIn.items }] : hostInboxes.current;

  const seen = (thread: string): unknown =>
    isPresent() && workbench.access.current !== "read" && peer.send(push, "seen", { thread });
  const count = (): void => {
    const heard = (standIn.items ?? inboxEntries.current).filter((entry) => !muted.current.includes(occasionOf(entry)));
    attention.setBadge(muted.current.includes("badge") ? 0 : heard.length);
  };
  const askPermission = async (): Promise<void> => {
    await attention.askPermission();
    permission.set(attention.permission());
  };
  const playSound = (): unknown =>
    import("./chime.ts").then(({ chime }) => chime()).catch(workbench.logged("The sound could not be played"));
  const open = (machine: string | undefined, thread: string): void => {
    workbench.overlay.set(undefined);
    settingsRoute.set(undefined);
    openThreadOn(workbench, machine, thread);
  };

  const announce = ({ machine, machineName }: HostInbox, item: InboxItem): void => {
    const { threadId, title } = item;
    if (machine === whereabouts.machine && visibleThread.current?.thread === threadId) return void seen(threadId);
    if (muted.current.includes(occasionOf(item))) return;
    if (sound.current) playSound();
    if (attention.permission() === "granted" || attention.problem?.())
      attention.notify({
        title: format.title(title) + (machineName === undefined ? "" : ` (on ${machineName})`),
        body: bodyOf(item),
        tag: threadId,
        onClick: () => open(machine, threadId),
      });
    else if (attention.permission() === "default" && !offered.current) {
      offered.set(true);
      workbench.toast("Tau can notify you when a thread finishes or needs you.", {
        action: { label: "Turn on", run: askPermission },
      });
    }
  };
  const follow = (): void => {
    for (const host of hosts()) {
      if (!host.items) continue;
      const known = newsByHost.get(host.machine);
      const news = known ?? new InboxNews(Date.now() - CLOCK_SKEW_MS);
      newsByHost.set(host.machine, news);
      // What was waiting before this page opened counts for the badge, but gets no notification.
      for (const item of news.take(host.items)) if (known) announce(host, item);
    }
  };
  const look = (): void => {
    const thread = visibleThread.current?.thread;
    if (thread === undefined) return;
    attention.dismiss?.(thread);
    if (hosts()[0]?.items?.some(({ threadId }) => threadId === thread)) seen(thread);
  };
  const chooseSource = (): void => {
    const listed = kits.current.status === "ready" ? kits.current.state.kits : [];
    standIn.turn(listed.some(({ manifest, status }) => manifest.id === "tau.inbox" && status === "off"));
    standIn.retry();
    count();
  };

  atEnd(kits.subscribe(chooseSource));
  atEnd(() => standIn.turn(false));
  atEnd(hostInboxes.subscribe(follow));
  for (const source of [inboxEntries, muted]) atEnd(source.subscribe(count));
  atEnd(visibleThread.subscribe(look));
  attention.onPushTapped?.((thread) => open(undefined, thread), signal);
  // The user may have been to the browser's own settings.
  addEventListener("focus", () => permission.set(attention.permission()), { signal });
  atEnd(() => attention.setBadge(0));
  for (const start of [chooseSource, follow, look]) start();
  return { muted, sound, playSound, permission, askPermission, pushes: pushSwitch(workbench, muted, life) };
});
