/** What the host pushes, and the service worker shows. */
export interface Pushed {
  readonly thread: string;
  readonly title: string;
  readonly body: string;
}

/** This client's end of Web Push. */
export interface PushReceiver {
  /** Why it can have no pushes, and what to do about that. */
  obstacle(): Promise<string | undefined>;
  /** Where pushes that are signed with that key reach it, and the keys to encrypt them with. */
  subscribe(hostKey: string): Promise<{ endpoint: string; keys: { p256dh: string; auth: string } }>;
  unsubscribe(): Promise<void>;
}

/** How a client calls the user back. */
export interface Attention {
  permission(): "default" | "granted" | "denied";
  /** A browser asks only in answer to a click or a key. */
  askPermission(): Promise<void>;
  /** A notification replaces an earlier one with the same `tag`, also across this device's windows. */
  notify(notice: { title: string; body: string; tag: string; onClick: () => void }): void;
  setBadge(count: number): void;
  /** Takes back the notification with that tag, where it would otherwise stay. A push's tag is its thread's id. */
  readonly dismiss?: (tag: string) => void;
  readonly push?: () => Promise<PushReceiver>;
  /** Hears of a tap on a push while this page is open. */
  readonly onPushTapped?: (listener: (thread: string) => void, signal: AbortSignal) => void;
}
