import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Findable } from "../../machines/client/search/text-match.ts";
import { defineSlot } from "../../machines/kit/slot.ts";
import type { Access } from "../../machines/protocol/actor.ts";
import type { RuntimeEntry } from "../models/use-offerings.ts";
import type { RegionView } from "../primitives/region.tsx";

/** A row that the search finds. `id` is that of its `SettingRow`. */
export interface FindableRow extends Findable {
  readonly id: string;
}

export type SettingsGroup = "workbench" | "agents" | "extensions" | "system";

export interface SettingsPage {
  readonly id: string;
  readonly title: string;
  readonly icon: LucideIcon;
  readonly keywords?: string;
  /** With `both`, the page's header lets the user choose between the host and a project. `project` is the same, and opens on the project on screen. */
  readonly scope?: "host" | "both" | "project";
  /** Where the page asks whether the user trusts the chosen project, if its settings depend on that. */
  readonly trustRow?: "first" | "last";
  /** On a device with less access, the reason is shown in place of the page. */
  readonly needs?: Access;
  /** A Read-only device may use its rows too, since they change nothing on the host or check access themselves. */
  readonly forReaders?: boolean;
  /** The heading that it is listed under. The default is `extensions`. */
  readonly group?: SettingsGroup;
  /** The id of another page. This one's sections are shown there, and it is listed only if that page is missing. */
  readonly within?: string;
  /** With `within`, this one stays a page of its own, and that page has a row with this text that opens it. */
  readonly summary?: string;
  /** Lower comes first, and the default is 0. With `within`, a negative order puts it above that page's own sections. */
  readonly order?: number;
  /** A phone has it in its bottom navigation, which holds three such pages. */
  readonly mainOnPhone?: boolean;
  /** Preferences that it shows, and General therefore leaves out. */
  readonly adopts?: readonly string[];
  /** `part` is what follows the page's id and a slash in the route. */
  readonly View: ComponentType<{ part?: string }>;
  readonly rows?: () => readonly FindableRow[] | Promise<readonly FindableRow[]>;
}
/** The slot for pages of Settings. */
export const settingsPages = defineSlot("settingsPages", (pages: readonly SettingsPage[]) =>
  pages.toSorted((a, b) => (a.order ?? 0) - (b.order ?? 0)),
);

/** Sections at the end of Settings → Providers, or with the `place` `providers`, above the list of providers to add. */
export const runtimeSections = defineSlot<RegionView>("runtimeSections");
/** Rows on each runtime's card under Settings → Providers, or with the `place` `picker`, under its models in the picker. */
export const runtimeCardRows = defineSlot<RegionView<{ runtime: RuntimeEntry }>>("runtimeCardRows");
/** Sections of Settings → Connections, below its devices. Any device sees them, so each checks `useLock("owner")`. */
export const connectionSections = defineSlot<RegionView>("connectionSections");
