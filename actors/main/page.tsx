import { createRoot } from "react-dom/client";
import * as z from "zod/mini";
import { StoredRecords, StoredValue } from "../../machines/client/device-storage.ts";
import { Drafts } from "../../machines/client/drafts.ts";
import { outgoing } from "../../machines/client/outbox.ts";
import { loadPreferences } from "../../machines/client/preferences.ts";
import { Store } from "../../machines/client/store.ts";
import { ThreadViews } from "../../machines/client/thread-views.ts";
import { firstState } from "../../machines/client/watching.ts";
import { manifest } from "../../machines/kit/manifest.ts";
import { Registry } from "../../machines/kit/registry.ts";
import type { Contribution } from "../../machines/kit/slot.ts";
import { host } from "../../machines/protocol/host.ts";
import { modelsOf } from "../../machines/protocol/models.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { threads } from "../../machines/protocol/threads.ts";
import { toast } from "../../ui/primitives/toasts.tsx";
import { App } from "../../ui/shell/app.tsx";
import { CORE } from "../../ui/shell/core.tsx";
import { isNarrow } from "../../ui/threads/navigation.ts";
import type { Route, Workbench } from "../../ui/workbench.ts";
import { followAddress, idInAddress } from "../browser/address.ts";
import { BrowserFiles, download } from "../browser/files.ts";
import { connectToHost } from "../browser/sign-in.ts";
import { browserStorage } from "../browser/storage.ts";
import { createOutboxActor, deliverTo, type OutboxEffects } from "../client/outbox.ts";

const TIDY_UP_AFTER_MS = 30_000;

const storage = browserStorage(() =>
  toast("This browser's storage is full, so what you type would not survive a reload.", { level: "error" }),
);
const { peer, actor: connection } = connectToHost(storage);
const files = new BrowserFiles(peer);
const drafts = new Drafts(storage);
const route = new Store<Route>({ id: idInAddress(drafts) });
const views = new ThreadViews(peer, (id) => id === route.current.id);

const unsent = new StoredRecords(storage, "tau.outbox.", outgoing);
const outboxEffects: OutboxEffects = {
  keep: (prompt) => unsent.put(prompt.id, prompt),
  forget: (id) => unsent.put(id, undefined),
  async deliver(prompt) {
    await files.upload(prompt.content.attachments);
    await deliverTo(peer, prompt);
    // Its bubble stays until the new thread can show the prompt itself.
    if (prompt.start) await firstState(views.of(prompt.thread)).catch(() => {});
  },
};

const workbench: Workbench = {
  peer,
  connection,
  drafts,
  route,
  views,
  platform: { files, download, copy: (text) => navigator.clipboard.writeText(text) },
  registry: new Registry(),
  outbox: createOutboxActor(
    outboxEffects,
    [...unsent.current.values()].toSorted((a, b) => a.at - b.at),
  ).start(),
  host: peer.watch(host),
  list: peer.watch(threads),
  models: peer.watch(modelsOf("pi")),
  preferences: loadPreferences(storage),
  promptHistory: new StoredValue(storage, "tau.history", z.array(z.string()), []),
  detailOverride: new Store<Workbench["detailOverride"]["current"]>(undefined),
  sidebarOpen: new Store(!isNarrow()),
  finding: new Store(false),
  overlay: new Store<Workbench["overlay"]["current"]>(undefined),
};
// Asked for with the hello's answer, before anything is drawn.
if (!drafts.of(route.current.id).fresh) views.of(route.current.id);
followAddress(route, drafts);
workbench.registry.add("core", CORE);

const { theme } = workbench.preferences;
const applyTheme = (): void => void (document.documentElement.dataset.theme = theme.current);
theme.subscribe(applyTheme);
applyTheme();
createRoot(document.getElementById("root") as HTMLElement).render(<App workbench={workbench} />);

setTimeout(() => {
  const inUse = [...drafts.current.values(), ...[...unsent.current.values()].map(({ content }) => content)].flatMap(
    ({ attachments = [] }) => attachments,
  );
  void files.dropAllBut(new Set(inUse.map(({ id }) => id)));
}, TIDY_UP_AFTER_MS);

/** Bundled kits are found by their manifests. In safe mode none of their code is even fetched. */
async function loadKits(): Promise<void> {
  if ((await firstState(workbench.host)).safe) return;
  const manifests = import.meta.glob("../../kits/*/tau-extension.json", { eager: true, import: "default" });
  const modules = import.meta.glob<readonly Contribution[]>("../../kits/*/view.tsx", { import: "default" });
  const loading = Object.entries(manifests).map(([path, json]) => {
    const { id, name, view } = manifest.parse(json);
    const load = view === undefined ? undefined : modules[path.replace("tau-extension.json", view)];
    return {
      id,
      contributions: load?.().catch((error: unknown) =>
        toast(`The kit ${name} did not load: ${messageOf(error)}`, { level: "error" }),
      ),
    };
  });
  // In a fixed order, whichever arrives first.
  for (const { id, contributions } of loading) workbench.registry.add(id, (await contributions) ?? []);
}
void loadKits();
