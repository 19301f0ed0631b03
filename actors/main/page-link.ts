import { Drafts } from "../../machines/client/composer/drafts.ts";
// The link to the host, and the watches that any first screen needs.
import { storageOn } from "../../machines/client/device/storage-by-host.ts";
import { ConfigViews } from "../../machines/client/link/config-view.ts";
import { ThreadViews } from "../../machines/client/link/thread-views.ts";
import { catalogsFrom, PI } from "../../machines/client/models/catalogs.ts";
import { Store } from "../../machines/client/store.ts";
import { host } from "../../machines/protocol/host.ts";
import { kits } from "../../machines/protocol/kits.ts";
import { threads } from "../../machines/protocol/threads.ts";
import type { Route } from "../../ui/workbench.ts";
import { routeInAddress } from "../browser/address.ts";
import { locate } from "../browser/host-location.ts";
import { enclosingApp } from "../browser/mobile-app.ts";
import { connectToHost } from "../browser/sign-in.ts";
import { browserStorage } from "../browser/storage.ts";
import { CommandGuard } from "../client/command-guard.ts";
import { realClock } from "../system/clock.ts";

/** How many writes failed because storage was full. */
export const storageFailures = new Store(0);
export const app = enclosingApp.current;
export const device = storageOn(
  browserStorage(() => storageFailures.set(storageFailures.current + 1)),
  app?.hostId,
);
const { actor, pairing, ...home } = app?.link ?? connectToHost(device);
export const connection = actor;
export const homeLink = { actor, peer: home.peer };
export const commands = new CommandGuard(homeLink, realClock);
const { peer, access, storage, whereabouts } = locate({ ...home, peer: commands.peer, storage: device });
const drafts = new Drafts(storage);
const route = new Store<Route>(routeInAddress(drafts));
drafts.isOnScreen = (id) => id === route.current.id;

export const linked = {
  peer,
  access,
  storage,
  whereabouts,
  connection,
  pairing,
  drafts,
  route,
  kits: peer.watch(kits),
  host: peer.watch(host),
  list: peer.watch(threads),
  config: new ConfigViews(peer),
  views: new ThreadViews(peer, (id) => id === route.current.id),
  catalogOf: catalogsFrom(peer),
};
if (!drafts.of(route.current.id).fresh) linked.views.of(route.current.id);
linked.catalogOf(PI);
