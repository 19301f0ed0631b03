import type { Actor } from "xstate";
import type { DeviceStorage } from "../../machines/client/device/device-storage.ts";
import { createActorWith, type EffectsOf } from "../../machines/effects.ts";
import type { SavedHost } from "../../machines/mobile/hosts.ts";
import { depthOf, mobileShellMachine } from "../../machines/mobile/shell.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { keepHistoryAs } from "../browser/phone-history.ts";
import { browseNearby, scanCode } from "./finding.ts";
import { pairWithOffer } from "./pairing.ts";
import { forgetHost, loadHosts, saveHost } from "./saved-hosts.ts";

/** The id of the host that the app opens at its start. */
const LAST_HOST_KEY = "tau.app.last-host";

/** Runs the shell until the user has opened a host. */
export function startShell(device: DeviceStorage, open: (host: SavedHost) => void): Actor<typeof mobileShellMachine> {
  let stopHistory: (() => void) | undefined;
  const effects: EffectsOf<typeof mobileShellMachine> = {
    async load() {
      const hosts = await loadHosts();
      return { hosts, last: hosts.find(({ id }) => id === device.get(LAST_HOST_KEY)) };
    },
    save: saveHost,
    forget: (host) => forgetHost(device, host),
    scan: scanCode,
    browse: (report) => browseNearby((hosts) => report({ type: "found", hosts })),
    pair(report, { offer, hosts }) {
      const stop = new AbortController();
      pairWithOffer(offer, hosts, {
        signal: stop.signal,
        showDigits: (digits, mustConfirm) => report({ type: "digits", digits, mustConfirm }),
      }).then(
        (host) => report({ type: "granted", host }),
        (error: unknown) => report({ type: "failed", problem: messageOf(error) }),
      );
      return () => stop.abort();
    },
    open(host) {
      stopHistory?.();
      device.set(LAST_HOST_KEY, host.id);
      open(host);
    },
  };
  const actor = createActorWith(mobileShellMachine, effects);
  const level = { search: "", leave: () => actor.send({ type: "back" }) };
  // The history is left alone until a screen shows, so that a reload of the workbench keeps its address.
  actor.subscribe((snapshot) => {
    if (!snapshot.matches("listing")) return;
    stopHistory ??= keepHistoryAs({
      get current() {
        return Array.from({ length: depthOf(actor.getSnapshot()) + 1 }, () => level);
      },
      subscribe(listener) {
        const following = actor.subscribe(listener);
        return () => following.unsubscribe();
      },
      follow: () => {},
    });
  });
  return actor.start();
}

/** A page shows one host for as long as it is loaded, so the list of hosts takes a new one. */
export function showHosts(device: DeviceStorage): void {
  device.set(LAST_HOST_KEY, null);
  const reload = (): void => location.reload();
  // The menu that has just closed is a step back in the history, which can cancel the reload.
  addEventListener("popstate", reload, { once: true });
  reload();
}
