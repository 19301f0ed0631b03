import { app, type BrowserWindow, nativeImage, type NativeImage, Notification } from "electron";
import { Store } from "../../machines/client/store.ts";

/** This also keeps each notification from being garbage-collected, which would lose its click. */
const shown = new Map<string, Notification>();

export function dismiss(tag: string): void {
  shown.get(tag)?.close();
  shown.delete(tag);
}

/** Why the system did not show the last notification. It says so only when one is tried. */
export const notificationProblem = new Store<string | undefined>(undefined);

function adviceFor(platform: NodeJS.Platform): string {
  if (platform === "darwin") return "macOS shows them only for a signed app that is allowed in System Settings.";
  if (platform === "win32") return "Windows shows them only for an app in the Start menu that is allowed in Settings.";
  return "Check that your desktop runs a notification service.";
}

export function notify(
  { title, body, tag }: { title: string; body: string; tag: string },
  window: BrowserWindow | undefined,
  clicked: () => void,
): void {
  const failed = (cause: string): void => {
    console.error("A notification was not shown.", cause);
    notificationProblem.set(`The system did not show Tau's last notification. ${adviceFor(process.platform)}`);
    if (app.dock) app.dock.bounce();
    else if (window && !window.isFocused()) window.flashFrame(true);
  };
  if (!Notification.isSupported()) return failed("They are not supported.");
  dismiss(tag);
  const notice = new Notification({ title, body });
  shown.set(tag, notice);
  notice.on("show", () => notificationProblem.set(undefined));
  notice.on("failed", (_event, cause) => failed(cause));
  notice.on("click", () => {
    shown.delete(tag);
    clicked();
  });
  notice.show();
}

function dot(): NativeImage {
  const size = 32;
  const pixels = Buffer.alloc(size * size * 4);
  for (let at = 0; at < size * size; at++)
    if (Math.hypot((at % size) - 15.5, Math.floor(at / size) - 15.5) < 13) pixels.set([0x3a, 0x45, 0xe5, 0xff], at * 4);
  return nativeImage.createFromBitmap(pixels, { width: size, height: size });
}

/** Windows has no count on an icon, only a small picture over it. */
export function setBadge(count: number, window: BrowserWindow | undefined): void {
  if (process.platform !== "win32") app.setBadgeCount(count);
  else window?.setOverlayIcon(count > 0 ? dot() : null, count > 0 ? `${count} waiting for you` : "");
}
