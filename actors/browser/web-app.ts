import type { PushReceiver } from "../../machines/client/device/attention.ts";

const UNTRUSTED =
  "Push notifications need an HTTPS address with a trusted certificate. Set one up under Settings → Connections on the computer that runs Tau.";

/** Fails on a certificate that the user has only clicked past. */
export async function installServiceWorker(): Promise<ServiceWorkerRegistration> {
  await navigator.serviceWorker.register("/service-worker.js");
  return navigator.serviceWorker.ready;
}

const inBase64Url = (bytes: ArrayBuffer | null): string =>
  btoa(String.fromCodePoint(...new Uint8Array(bytes ?? [])))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

export const browserPush: PushReceiver = {
  async obstacle() {
    if (!isSecureContext) return UNTRUSTED;
    if (!("PushManager" in globalThis))
      return "This browser does not support push notifications. On an iPhone or iPad, choose Share → Add to Home Screen, and open Tau from there.";
    return installServiceWorker().then(
      () => undefined,
      () => UNTRUSTED,
    );
  },
  async subscribe(hostKey) {
    const { pushManager } = await installServiceWorker();
    const before = await pushManager.getSubscription();
    if (before && inBase64Url(before.options.applicationServerKey) !== hostKey) await before.unsubscribe();
    const made = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: hostKey });
    const keys = { p256dh: inBase64Url(made.getKey("p256dh")), auth: inBase64Url(made.getKey("auth")) };
    return { endpoint: made.endpoint, keys };
  },
  async unsubscribe() {
    const { pushManager } = await installServiceWorker();
    await (await pushManager.getSubscription())?.unsubscribe();
  },
};

/** Gives the system's bars the page's background colour. Call it again when that changes. */
export function tintSystemBars(): void {
  const meta =
    document.querySelector("meta[name=theme-color]") ?? document.head.appendChild(document.createElement("meta"));
  Object.assign(meta, { name: "theme-color", content: getComputedStyle(document.body).backgroundColor });
}
