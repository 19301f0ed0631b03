import { Store } from "../../machines/client/store.ts";
import type { MobileApp } from "../../machines/mobile/app.ts";
import type { SignedInLink } from "./sign-in.ts";

/** What the mobile app gives the page in place of a browser's own link, storage and downloads. */
export interface EnclosingApp extends MobileApp {
  readonly hostId: string;
  readonly link: SignedInLink;
  readonly download: (name: string, file: Blob) => void;
}

/** The app sets this before it loads the page's scripts. */
export const enclosingApp = new Store<EnclosingApp | undefined>(undefined);
