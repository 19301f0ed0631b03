import { app, type BrowserWindow, nativeImage, type NativeImage, Notification } from "electron";

/** This also keeps each notification from being garbage-collected, which would lose its click. */
const shown = new Map<string, Notification>();

export function dismiss(tag: string): void {
  shown.get(tag)?.close();
  shown.delete(tag);
}

export function notify({ title, body, tag }: { title: string; body: string; tag: string }, clicked: () => void): void {
  if (!Notification.isSupported()) return;
  dismiss(tag);
  const notice = new Notification({ title, body });
  shown.set(tag, notice);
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
