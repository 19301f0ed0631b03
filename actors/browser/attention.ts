import type { Attention } from "../../machines/client/device/attention.ts";
import { logInPage } from "../../machines/client/device/page-log.ts";
import type { HostLocation } from "../../machines/client/link/host-location.ts";

const ICON = document.querySelector<HTMLLinkElement>("link[rel=icon]");
const PLAIN_ICON = ICON?.href ?? "";

/** A tab has no badge of its own, so the count is drawn into its icon. */
function iconWith(count: number): string {
  const token = (name: string): string => getComputedStyle(document.documentElement).getPropertyValue(name);
  const text = count > 9 ? "9+" : String(count);
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="16" fill="${token("--brand")}"/><text x="16" y="23" text-anchor="middle" font-family="sans-serif" font-size="20" font-weight="700" fill="${token("--brand-mark")}">${text}</text></svg>`;
  return URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
}

/** Absent on an address that is not secure. */
const workers = navigator.serviceWorker as ServiceWorkerContainer | undefined;
type Tap = MessageEvent<{ tag: string; thread: string | null }>;
const onClicks = new Map<string, () => void>();
workers?.addEventListener("message", ({ data }: Tap) => data.thread === null && onClicks.get(data.tag)?.());

const browserAttention: Attention = {
  permission: () => ("Notification" in globalThis ? Notification.permission : "denied"),
  askPermission: async () => {
    await Notification.requestPermission();
  },
  notify({ title, body, tag, onClick }) {
    // A phone's browser shows only notifications that come from a service worker.
    if (workers?.controller) {
      onClicks.set(tag, onClick);
      return void workers.ready.then((worker) => worker.showNotification(title, { body, tag }));
    }
    const shown = new Notification(title, { body, tag });
    shown.addEventListener("click", () => {
      focus();
      shown.close();
      onClick();
    });
  },
  dismiss(tag) {
    if (workers?.controller)
      void workers.ready.then(async (worker) => (await worker.getNotifications({ tag })).map((shown) => shown.close()));
  },
  push: async () => (await import("./web-app.ts")).browserPush,
  onPushTapped: (listener, signal) =>
    workers?.addEventListener("message", ({ data }: Tap) => data.thread !== null && listener(data.thread), { signal }),
  setBadge(count) {
    if ("setAppBadge" in navigator)
      navigator.setAppBadge(count).catch((error: unknown) => {
        // A browser may allow a badge only for an installed app that can notify.
        const isRefused = error instanceof DOMException && /^(NotAllowed|NotSupported|Security)Error$/.test(error.name);
        if (!isRefused) logInPage("The app's badge could not be set")(error);
      });
    if (!ICON) return;
    URL.revokeObjectURL(ICON.href);
    ICON.href = count > 0 ? iconWith(count) : PLAIN_ICON;
    ICON.dataset.count = String(count);
  },
};

/** An origin has only one push subscription, which belongs to the local host. */
export function attentionAt(whereabouts: HostLocation): Attention {
  if (whereabouts.machine === undefined) return browserAttention;
  return {
    ...browserAttention,
    push: undefined,
    onPushTapped: (_, signal) =>
      browserAttention.onPushTapped?.((thread) => whereabouts.go(undefined, { thread }), signal),
  };
}
