// The mobile app's first script. It shows the saved hosts, and then starts the ordinary page for one of them.
import { createRoot } from "react-dom/client";
import { waitFor } from "xstate";
import { deviceOf } from "../../../machines/client/device/form.ts";
import { logInPage } from "../../../machines/client/device/page-log.ts";
import { loadPreferences } from "../../../machines/client/device/preferences.ts";
import { statusOf } from "../../../machines/client/link/connection.ts";
import { Store } from "../../../machines/client/store.ts";
import type { SavedHost } from "../../../machines/mobile/hosts.ts";
import { unsentFor } from "../../../machines/mobile/unsent.ts";
import { Shell } from "../../../ui/mobile/shell.tsx";
import { attempt } from "../../../ui/primitives/toasts.tsx";
import { surfaceNow } from "../../browser/form.ts";
import { enclosingApp } from "../../browser/mobile-app.ts";
import { browserStorage } from "../../browser/storage.ts";
import { linkTo } from "../../mobile/host-link.ts";
import { showHosts, startShell } from "../../mobile/shell.ts";
import { joinSystem, shareFile } from "../../mobile/system.ts";

// With full storage the app only forgets which host was open, and the workbench reports it.
const device = browserStorage(() => {});
const { dataset } = document.documentElement;
dataset.theme = loadPreferences(device).theme.current;
dataset.device = deviceOf(surfaceNow());
joinSystem().catch(logInPage("The app could not follow the system's settings"));

const root = createRoot(document.getElementById("root") as HTMLElement);
const leave = (): void => showHosts(device);

async function openHost(host: SavedHost): Promise<void> {
  const problem = new Store<string | undefined>(undefined);
  const link = linkTo(host, problem);
  const download = (name: string, file: Blob): void => attempt(() => shareFile(name, file));
  enclosingApp.set({ hostId: host.id, link, problem, showHosts: leave, download });
  await import("../page-link.ts");
  // An address that is out of reach takes seconds to fail, and the workbench would be blank until then.
  await waitFor(link.actor, (snapshot) => statusOf(snapshot) !== "connecting");
  root.unmount();
  await import("../page-workbench.tsx");
}

const actor = startShell(device, (host) => void openHost(host));
root.render(<Shell actor={actor} onLeave={leave} unsentFor={(hostId) => unsentFor(device, hostId)} />);
