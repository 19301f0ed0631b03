/** What the host pushes, and the service worker shows. */
export interface Pushed {
  readonly thread: string;
  readonly title: string;
  readonly body: string;
}

/** This client's end of Web Push. */
export interface PushReceiver {
  /** Why this client cannot receive pushes, and what to do about that. */
  obstacle(): Promise<string | undefined>;
  /** Subscribes to pushes signed with that key. Returns the endpoint and the keys to encrypt them with. */
  subscribe(hostKey: string): Promise<{ endpoint: string; keys: { p256dh: string; auth: string } }>;
  unsubscribe(): Promise<void>;
}

/** How a client gets the user's attention. */
export interface Attention {
  permission(): "default" | "granted" | "denied";
  /** Why the system refused the last notification, on a platform where only trying another shows whether it still does. */
  readonly problem?: () => string | undefined;
  /** A browser asks only in answer to a click or a key. */
  askPermission(): Promise<void>;
  /** A notification replaces an earlier one with the same `tag`, also across this device's windows. */
  notify(notice: { title: string; body: string; tag: string; onClick: () => void }): void;
  setBadge(count: number): void;
  /** Removes the notification with that tag, on platforms where it would stay. A push's tag is its thread's id. */
  readonly dismiss?: (tag: string) => void;
  readonly push?: () => Promise<PushReceiver>;
  /** Listens for taps on a push notification while this page is open. */
  readonly onPushTapped?: (listener: (thread: string) => void, signal: AbortSignal) => void;
}
