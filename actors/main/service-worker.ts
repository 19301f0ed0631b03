// Shows pushes, and says so when the host cannot be reached. It keeps no copy of the page, so none can be stale.
// It imports no code, because browsers run it as a classic script.
import type { Pushed } from "../../machines/client/device/attention.ts";

// TypeScript cannot have a worker's types beside the page's.
interface ExtendableEvent extends Event {
  waitUntil(work: Promise<unknown>): void;
}
interface Events {
  install: ExtendableEvent;
  activate: ExtendableEvent;
  fetch: ExtendableEvent & {
    request: Request;
    preloadResponse: Promise<Response | undefined>;
    respondWith(response: Promise<Response>): void;
  };
  push: ExtendableEvent & { data: { json(): unknown } | null };
  notificationclick: ExtendableEvent & { notification: Notification };
}
declare const self: {
  registration: ServiceWorkerRegistration;
  clients: {
    claim(): Promise<void>;
    matchAll(): Promise<{ frameType: string; focus(): Promise<unknown>; postMessage(message: unknown): void }[]>;
    openWindow(address: string): Promise<unknown>;
  };
  skipWaiting(): Promise<void>;
  addEventListener<Type extends keyof Events>(type: Type, listener: (event: Events[Type]) => void): void;
};

/** What a proxy answers for a host that has stopped. */
const BAD_GATEWAY = [502, 503, 504];

const OFFLINE_PAGE = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Tau</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="light dark">
<style>
main { display: grid; place-content: center; justify-items: center; height: 85dvh; padding: 0 24px; text-align: center }
body { font: 17px/1.45 system-ui, sans-serif } h1 { margin: 0; font-size: 26px; font-weight: 600 } p { max-width: 22em }
a { padding: 10px 22px; border: 1px solid; border-radius: 999px; color: inherit; text-decoration: none }
</style>
<main><h1>Tau is not running</h1>
<p>Tau may have stopped, or this device is off its network. Your drafts are kept, and this page keeps trying.</p>
<a href="">Try again</a></main>
<script>
const look = () => document.hidden || fetch("/", { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(5000) })
  .then(({ ok }) => ok && location.reload(), () => {});
for (const event of ["online", "visibilitychange"]) addEventListener(event, look);
setInterval(look, 2000);
</script></html>`;

async function pageOrFallback({ request, preloadResponse }: Events["fetch"]): Promise<Response> {
  const response = await preloadResponse.then((early) => early ?? fetch(request)).catch(() => undefined);
  if (response && !BAD_GATEWAY.includes(response.status)) return response;
  return new Response(OFFLINE_PAGE, { status: 503, headers: { "Content-Type": "text/html" } });
}

async function show({ title, body, thread }: Pushed): Promise<void> {
  // An open page may have said the same a moment ago.
  const [shown] = await self.registration.getNotifications({ tag: thread });
  const renotify = shown?.body !== body;
  const options = { body, tag: thread, renotify, icon: "/icons/app-192.png", badge: "/icons/glyph-96.png" };
  await self.registration.showNotification(title, { ...options, data: thread });
}

async function open(notification: Notification): Promise<void> {
  const thread = notification.data as string | null;
  notification.close();
  // The one that was last in front comes first.
  const page = (await self.clients.matchAll()).find(({ frameType }) => frameType === "top-level");
  page?.postMessage({ tag: notification.tag, thread });
  await (page?.focus() ?? self.clients.openWindow(thread ? `/?thread=${encodeURIComponent(thread)}` : "/"));
}

self.addEventListener("install", (event) => event.waitUntil(self.skipWaiting()));
self.addEventListener("activate", (event) =>
  event.waitUntil(Promise.all([self.clients.claim(), self.registration.navigationPreload.enable()])),
);
self.addEventListener("fetch", (event) => {
  if (event.request.mode === "navigate" && new URL(event.request.url).pathname === "/")
    event.respondWith(pageOrFallback(event));
});
self.addEventListener("push", (event) => event.waitUntil(show(event.data?.json() as Pushed)));
self.addEventListener("notificationclick", (event) => event.waitUntil(open(event.notification)));
