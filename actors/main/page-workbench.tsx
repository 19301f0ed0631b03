import { createRoot } from "react-dom/client";
import * as z from "zod/mini";
import { Drafts } from "../../machines/client/composer/drafts.ts";
import { type DeviceStorage, StoredValue } from "../../machines/client/device/device-storage.ts";
import { loadLayout } from "../../machines/client/device/layout.ts";
import { logInPage } from "../../machines/client/device/page-log.ts";
import { loadPreferences } from "../../machines/client/device/preferences.ts";
import { everyStorage } from "../../machines/client/device/storage-by-host.ts";
import { firstState } from "../../machines/client/link/watching.ts";
import { Store } from "../../machines/client/store.ts";
import { ActorTree } from "../../machines/inspection/actor-tree.ts";
import { Registry } from "../../machines/kit/registry.ts";
import { threads } from "../../machines/protocol/threads.ts";
import { createWorkbench } from "../../ui/create-workbench.ts";
import { ignoreKeysThatEndComposition } from "../../ui/primitives/input-method.ts";
import { actOncePerDoubleClick } from "../../ui/primitives/single-click.ts";
import { closeToast, toast } from "../../ui/primitives/toasts.tsx";
import { REMOTE_HOST_CONTRIBUTIONS, remoteThreadTab } from "../../ui/remote-hosts/contributions.ts";
import { App } from "../../ui/shell/app.tsx";
import { UnsentElsewhere } from "../../ui/shell/banners.tsx";
import { CORE } from "../../ui/shell/core.tsx";
import type { SettingsRoute, Workbench } from "../../ui/workbench.ts";
import { followAddress, namesThread, settingsInAddress } from "../browser/address.ts";
import { attentionAt } from "../browser/attention.ts";
import { catchUpOnReturn, refetchFailedStyles } from "../browser/catch-up.ts";
import { BrowserFiles, download, filesOfHost } from "../browser/files.ts";
import { browserForm } from "../browser/form.ts";
import { browserProfile } from "../browser/profile.ts";
import { IN_WINDOW } from "../browser/window-port.ts";
import { DeviceOutbox } from "../client/outbox.ts";
import { StoredStages } from "../client/stages.ts";
import { realClock } from "../system/clock.ts";
import { loadKits } from "./page-kits.ts";
import { app, commands, device, homeLink, linked, storageFailures } from "./page-link.ts";

const PREPARE_FOR_OFFLINE_AFTER_MS = 2000;
const TIDY_UP_AFTER_MS = 30_000;
const WAITING = "Waiting for Tau to respond. Your last action is still pending.";

const { connection, peer, storage, whereabouts, drafts, route, views } = linked;
const reportFullStorage = (): void =>
  toast("This browser's storage is full, so what you type will be lost if you reload.", { level: "error" });
if (storageFailures.current > 0) reportFullStorage();
storageFailures.subscribe(reportFullStorage);
commands.waiting.subscribe(() =>
  commands.waiting.current > 0 ? toast(WAITING, { level: "warning", sticky: true }) : closeToast(WAITING),
);
catchUpOnReturn(connection);
refetchFailedStyles(connection);
actOncePerDoubleClick();
ignoreKeysThatEndComposition();
const files = new BrowserFiles(peer, app && filesOfHost(app.hostId));
const actors = new ActorTree();
const stages = new StoredStages({
  storage,
  inspect: actors.add,
  isOnScreen: (id) => id === route.current.id,
  rowsOf: (ids) => peer.ask(threads, "rows", { ids }),
});
views.isOnScreen = (id) =>
  id === route.current.id ||
  stages
    .of(route.current.id)
    .actor.getSnapshot()
    .context.tabs.some(({ target }) => target.kind === "thread" && target.thread === id);
const kitFailures = new Store<ReadonlyMap<string, string>>(new Map());

const outbox = new DeviceOutbox({
  storage: device,
  connection: homeLink,
  clock: realClock,
  device: linked.pairing.device,
  hostId: whereabouts.machine,
  upload: (attachments, to, signal) => files.upload(attachments, to, signal),
  // A thread that is refused shows the reason itself.
  shown: (thread) => Promise.allSettled([firstState(views.of(thread))]),
  afterCommands: (hostId) => commands.afterCommands(hostId),
  inspect: actors.add,
});
commands.isUploading = () => outbox.isUploading;

const fetchTouch = async (): Promise<void> => {
  const { startTouch } = await import("./page-touch.ts");
  startTouch(workbench);
};
const form = browserForm(fetchTouch);

const workbench: Workbench = createWorkbench({
  ...linked,
  asOneCommand: (work) => commands.run(whereabouts.machine, work),
  form,
  stages,
  actors,
  kitFailures,
  onlyTheme: new Store<string | undefined>(undefined),
  project: new Store<string | undefined>(undefined),
  profile: browserProfile(),
  platform: {
    files,
    app,
    download: app?.download ?? download,
    attention: {
      ...attentionAt(whereabouts),
      ...(app && { push: undefined, problem: () => "The mobile app has no system notifications." }),
    },
    copy: (text) => navigator.clipboard.writeText(text),
  },
  registry: new Registry(),
  outbox,
  settingsRoute: new Store<SettingsRoute | undefined>(settingsInAddress()),
  layout: loadLayout(storage),
  focusRequest: new Store<string | undefined>(undefined),
  recentModels: new StoredValue(storage, "tau.recent-models", z.array(z.string()), []),
  preferences: loadPreferences(storage),
  promptHistory: new StoredValue(storage, "tau.history", z.array(z.string()), []),
  detailOverride: new Store<Workbench["detailOverride"]["current"]>(undefined),
  sidebarOpen: new Store(form.current !== "phone" || !namesThread()),
  projectFilter: new Store<string | undefined>(undefined),
  finding: new Store(false),
});
followAddress(route, workbench.settingsRoute, drafts, form, () => {
  // A field saves when it loses the focus.
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
  workbench.overlay.set(undefined);
});
actors.add("connection", connection);
workbench.registry.add("core", [
  ...CORE,
  remoteThreadTab,
  ...(whereabouts.machine === undefined ? [] : REMOTE_HOST_CONTRIBUTIONS),
]);
// Kits and views find the window's platform in place.
const joined = IN_WINDOW ? import("./page-window.ts").then(({ joinWindow }) => joinWindow(workbench)) : undefined;
const kitsLoaded = joined ? joined.then(() => loadKits(workbench, kitFailures)) : loadKits(workbench, kitFailures);

const { preferences, profile, registry } = workbench;
const applyLook = (): void => {
  document.documentElement.dataset.theme = preferences.theme.current;
  document.body.dataset.profile = profile.current;
  document.body.dataset.form = form.current;
  registry.drawFor(profile.current);
};
for (const source of [preferences.theme, profile, form]) source.subscribe(applyLook);
applyLook();
addEventListener("beforeunload", (event) => stages.holdUnsavedWork && event.preventDefault());
const root = createRoot(document.getElementById("root") as HTMLElement);
void Promise.all([kitsLoaded, form.current !== "desktop" && fetchTouch()]).finally(() =>
  root.render(<App workbench={workbench} />),
);

// It is needed when nothing can be fetched. If this fails, its first use tries again.
setTimeout(() => void Promise.allSettled([UnsentElsewhere.preload()]), PREPARE_FOR_OFFLINE_AFTER_MS);

setTimeout(() => {
  // One store holds the attachments for every host.
  const inUse = everyStorage(device)
    .map((kept): DeviceStorage => ({ ...kept, onChange: () => {} }))
    .flatMap((kept) => [...new Drafts(kept).current.values()])
    .flatMap(({ attachments, edited, editing }) =>
      [attachments, edited?.files ?? [], editing?.attachments ?? []].flat(),
    )
    .concat(outbox.current.all.flatMap(({ content }) => content.attachments ?? []));
  void files.dropAllBut(new Set(inUse.map(({ id }) => id)));
  const isUnsent = (id: string): boolean =>
    drafts.of(id).fresh !== undefined || outbox.current.prompts.some(({ thread }) => thread === id);
  // Whatever cannot be removed now is removed the next time.
  stages.prune(isUnsent).catch(logInPage("The tabs of deleted threads could not be removed"));
}, TIDY_UP_AFTER_MS);
