import { createContext, use } from "react";
import type { Actor } from "xstate";
import type { Drafts } from "../machines/client/composer/drafts.ts";
import type { Attention } from "../machines/client/device/attention.ts";
import type { DeviceStorage, StoredValue } from "../machines/client/device/device-storage.ts";
import type { Form } from "../machines/client/device/form.ts";
import type { FrameLayout } from "../machines/client/device/layout.ts";
import type { Preferences } from "../machines/client/device/preferences.ts";
import type { ConfigViews } from "../machines/client/link/config-view.ts";
import type { connectionMachine } from "../machines/client/link/connection.ts";
import type { HostLocation } from "../machines/client/link/host-location.ts";
import type { Pairing } from "../machines/client/link/pairing.ts";
import type { ThreadViews } from "../machines/client/link/thread-views.ts";
import type { CatalogWatch } from "../machines/client/models/catalogs.ts";
import type { Outbox } from "../machines/client/outbox/outbox.ts";
import type { Stages } from "../machines/client/stage/machine.ts";
import type { Readable, Store } from "../machines/client/store.ts";
import type { Detail } from "../machines/client/transcript/rows.ts";
import type { ActorTree } from "../machines/inspection/actor-tree.ts";
import type { Registry } from "../machines/kit/registry.ts";
import type { Profile } from "../machines/kit/slot.ts";
import type { MobileApp } from "../machines/mobile/app.ts";
import type { Access, Peer, Watch } from "../machines/protocol/actor.ts";
import type { HostInfo } from "../machines/protocol/host.ts";
import type { KitList } from "../machines/protocol/kits.ts";
import type { Attachment } from "../machines/protocol/prompt.ts";
import type { ListEvent, ThreadList } from "../machines/protocol/threads.ts";
import type { WindowState } from "../machines/protocol/window.ts";
import type { Composers } from "./composer/sending.ts";
import type { CommandRunner } from "./keys/run-command.ts";
import type { MenuEntry } from "./primitives/menu-entry.ts";
import type { Overlay } from "./primitives/overlay.ts";
import type { StageControls } from "./stage/actions.ts";
import type { Navigation } from "./threads/navigation.ts";

/** The thread or draft on screen. */
export interface Route {
  readonly id: string;
  /** The kit's page that is shown in place of the conversation. `id` is then an empty draft. */
  readonly page?: string;
  /** A message to show, and the text to mark in it. */
  readonly reveal?: { readonly entry: string; readonly text: string };
}

/** The page of Settings that is open. */
export interface SettingsRoute {
  /** Absent for the list of pages, which on a wide screen has the first beside it. */
  readonly page?: string;
  /** The row to scroll to and mark. */
  readonly row?: string;
  /** The project whose level is edited, in place of the host's. */
  readonly project?: string;
}

/** The process of Tau's own window. */
export interface Desktop {
  readonly peer: Peer;
  readonly state: Watch<WindowState, WindowState>;
}

export interface ToastOptions {
  readonly level?: "info" | "warning" | "error";
  readonly action?: { readonly label: string; readonly run: () => unknown };
  /** Stays until it is closed. */
  readonly sticky?: boolean;
}

/** What the page needs from the platform that it runs on. */
export interface Platform {
  /** The bytes of attachments, which stay on this device until their prompt is sent. */
  readonly files: {
    put(id: string, file: Blob): Promise<void>;
    get(id: string): Promise<Blob | undefined>;
    upload(attachments?: readonly Attachment[]): Promise<void>;
  };
  readonly attention: Attention;
  copy(text: string): Promise<void>;
  download(name: string, file: Blob): void;
  /** Where installed kits' files come from, if not from the page's own origin. */
  readonly kitsOrigin?: string;
  /** The system's own menu, at a point of the page. */
  readonly contextMenu?: (entries: readonly MenuEntry[], x: number, y: number) => Promise<void>;
  /** The system's own dialog. It is there only where this device's folders are the host's. */
  readonly pickFolder?: (title: string, beside?: string) => Promise<string | undefined>;
  readonly desktop?: Desktop;
  /** Set in the mobile app, where no host serves the page, so a host's addresses for files do not work. */
  readonly app?: MobileApp;
}

/** Everything a view can read or act on. */
export interface Workbench {
  /** Reaches the host that the page shows. */
  readonly peer: Peer;
  /** Treats several asks as one command: `work` starts only if the host answers, and shows as pending if the link dies. */
  readonly asOneCommand: <Result>(work: () => Promise<Result>) => Promise<Result>;
  readonly whereabouts: HostLocation;
  /** What the host lets this device do. `useLock` gives the reason when something is not allowed. */
  readonly access: Readable<Access>;
  readonly pairing: Pairing;
  readonly platform: Platform;
  readonly profile: Readable<Profile>;
  readonly form: Readable<Form>;
  readonly registry: Registry;
  readonly kits: Watch<KitList, KitList>;
  /** Why a kit's view has stopped in this page, by its id. */
  readonly kitFailures: Readable<ReadonlyMap<string, string>>;
  /** The only theme that this page applies. Without it, every enabled theme applies. */
  readonly onlyTheme: Store<string | undefined>;
  /** Text that stays on this device. A kit starts its keys with its id. */
  readonly storage: DeviceStorage;
  /** This page's own actors, for the Inspector. */
  readonly actors: ActorTree;
  readonly connection: Actor<typeof connectionMachine>;
  readonly outbox: Outbox;

  readonly host: Watch<HostInfo, HostInfo>;
  readonly list: Watch<ThreadList, ListEvent>;
  readonly catalogOf: (runtime: string) => CatalogWatch;
  readonly config: ConfigViews;
  readonly views: ThreadViews;

  readonly route: Store<Route>;
  /** The project of the thread or draft on screen, once that is known. */
  readonly project: Store<string | undefined>;
  readonly settingsRoute: Store<SettingsRoute | undefined>;
  readonly stages: Stages;
  readonly layout: FrameLayout;
  /** The tab whose content gets the focus as soon as it is rendered. */
  readonly focusRequest: Store<string | undefined>;
  /** The models last chosen on this device, newest first. */
  readonly recentModels: StoredValue<string[]>;
  readonly drafts: Drafts;
  readonly preferences: Preferences;
  /** What was sent from this device, newest first. */
  readonly promptHistory: StoredValue<string[]>;
  /** A level of detail for one thread, until another thread gets one. */
  readonly detailOverride: Store<{ readonly thread: string; readonly detail: Detail } | undefined>;
  /** On a phone the sidebar is the home page, and an empty draft waits behind it. */
  readonly sidebarOpen: Store<boolean>;
  /** The one project whose threads a compact layout lists. */
  readonly projectFilter: Store<string | undefined>;
  readonly finding: Store<boolean>;
  /** The dialog or picker that is open. */
  readonly overlay: Overlay;

  /** Runs commands by their ids. */
  readonly commands: CommandRunner;
  /** Reads what a composer shows, sends with its settings, and gives it the `focus`. */
  readonly composers: Composers;
  /** Opens threads, drafts and pages of Settings. */
  readonly navigation: Navigation;
  /** Opens tabs, files and panels. */
  readonly stage: StageControls;
  /** Shows a short message in a corner of the page. The same text again renews its toast. */
  readonly toast: (text: string, options?: ToastOptions) => void;
  /** Closes the toast with that text. */
  readonly closeToast: (text: string) => void;
  /** Runs what the user asked for, and shows a toast if it fails. */
  readonly attempt: (work: () => unknown) => void;
  /** Gives a handler for a failure that nobody waits for. It writes to the console, unless the host is merely away. */
  readonly logged: (message: string) => (error: unknown) => undefined;
}

export const WorkbenchContext = createContext<Workbench | undefined>(undefined);

/** Returns the workbench, through which a view reaches the host and the page's state. */
export function useWorkbench(): Workbench {
  const workbench = use(WorkbenchContext);
  if (!workbench) throw new Error("This component is outside the workbench.");
  return workbench;
}
