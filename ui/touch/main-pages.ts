import type { LucideIcon } from "lucide-react";
import * as z from "zod/mini";
import { StoredValue } from "../../machines/client/device/device-storage.ts";
import { Store } from "../../machines/client/store.ts";
import { settingsPages } from "../settings/slots.ts";
import type { Workbench } from "../workbench.ts";

const LIMIT = 3;
/** By then the kits have loaded, and a remembered page that none offers is gone. */
const KITS_LOADED_MS = 4000;

interface MainPage {
  readonly id: string;
  readonly title: string;
  readonly icon?: LucideIcon;
}

/** The pages between the list and Settings in the bottom navigation. */
export const mainPages = new Store<readonly MainPage[]>([]);

/** They are remembered, so that the navigation's buttons do not move as the kits load. */
export function followMainPages({ storage, registry }: Workbench): void {
  const schema = z.array(z.object({ id: z.string(), title: z.string() }));
  const remembered = new StoredValue(storage, "tau.main-pages", schema, []);
  let expected: readonly MainPage[] = remembered.current;
  const update = (): void => {
    const offered = registry.read(settingsPages).filter(({ mainOnPhone }) => mainOnPhone);
    const pages = [...new Map([...expected, ...offered].map((page) => [page.id, page])).values()].slice(0, LIMIT);
    mainPages.set(pages);
    remembered.set(pages.map(({ id, title }) => ({ id, title })));
  };
  setTimeout(() => {
    expected = [];
    update();
  }, KITS_LOADED_MS);
  registry.subscribe(update);
  update();
}
