import { createContext, type ReactNode, use } from "react";
import type { Actor } from "xstate";
import type { connectionMachine } from "../machines/client/connection.ts";
import type { StoredValue } from "../machines/client/device-storage.ts";
import type { Drafts } from "../machines/client/drafts.ts";
import type { outboxMachine } from "../machines/client/outbox.ts";
import type { Preferences } from "../machines/client/preferences.ts";
import type { Store } from "../machines/client/store.ts";
import type { ThreadViews } from "../machines/client/thread-views.ts";
import type { Detail } from "../machines/client/transcript-rows.ts";
import type { Registry } from "../machines/kit/registry.ts";
import type { Peer, Watch } from "../machines/protocol/actor.ts";
import type { HostInfo } from "../machines/protocol/host.ts";
import type { Catalog } from "../machines/protocol/models.ts";
import type { Attachment } from "../machines/protocol/prompt.ts";
import type { ListEvent, ThreadList } from "../machines/protocol/threads.ts";

/** The thread or draft on screen. */
export interface Route {
  readonly id: string;
  /** A message to show, and the text to mark in it. */
  readonly reveal?: { readonly entry: string; readonly text: string };
}

/** What the page needs of the machine it runs on. */
export interface Platform {
  /** The bytes of attachments, which stay on this device until their prompt is sent. */
  readonly files: {
    put(id: string, file: Blob): Promise<void>;
    get(id: string): Promise<Blob | undefined>;
    upload(attachments?: readonly Attachment[]): Promise<void>;
  };
  copy(text: string): Promise<void>;
  download(name: string, file: Blob): void;
}

/** Everything a view can read or act on. */
export interface Workbench {
  readonly peer: Peer;
  readonly platform: Platform;
  readonly registry: Registry;
  readonly connection: Actor<typeof connectionMachine>;
  readonly outbox: Actor<typeof outboxMachine>;

  readonly host: Watch<HostInfo, HostInfo>;
  readonly list: Watch<ThreadList, ListEvent>;
  readonly models: Watch<Catalog | null, Catalog | null>;
  readonly views: ThreadViews;

  readonly route: Store<Route>;
  readonly drafts: Drafts;
  readonly preferences: Preferences;
  /** What was sent from this device, newest first. */
  readonly promptHistory: StoredValue<string[]>;
  /** A level of detail for one thread, until another thread takes it. */
  readonly detailOverride: Store<{ readonly thread: string; readonly detail: Detail } | undefined>;
  readonly sidebarOpen: Store<boolean>;
  readonly finding: Store<boolean>;
  /** The dialog or picker that is open. */
  readonly overlay: Store<ReactNode>;
}

export const WorkbenchContext = createContext<Workbench | undefined>(undefined);

export function useWorkbench(): Workbench {
  const workbench = use(WorkbenchContext);
  if (!workbench) throw new Error("This component is outside the workbench.");
  return workbench;
}
