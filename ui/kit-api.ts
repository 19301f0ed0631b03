// `tau/kit/view`: what a kit's view part may use.
export { Store } from "../machines/client/store.ts";
export { ranked } from "../machines/client/search/text-match.ts";
export { StoredRecords, StoredValue } from "../machines/client/device/device-storage.ts";
export { useLock, whileWritable } from "./access.ts";
export { attach } from "./composer/attachments.ts";
export { chipDetails, contextKinds } from "./composer/slots.ts";
export { Markdown } from "./markdown/markdown.tsx";
export { useThreadWatch } from "./threads/use-thread-watch.ts";
export { useActor, useLoaded, useSlot, useStore, useWatched } from "./hooks.ts";
export { RuntimeMark } from "./models/marks.tsx";
export { stateOfRuntime, useRuntimes } from "./models/use-offerings.ts";
export { modelBadges, modelSelection, releaseDates, runtimeNotes, runtimeSwitch } from "./models/slots.ts";
export { paletteSources } from "./palette/slots.ts";
export { kitState } from "./platform/kit-state.ts";
export { Button } from "./primitives/button.tsx";
export { deferred } from "./primitives/deferred.tsx";
export { Callout, Empty, Skeleton, Spinner } from "./primitives/feedback.tsx";
export { Menu } from "./primitives/menu.tsx";
export { MiddleTruncate } from "./primitives/middle-truncate.tsx";
export { Swipeable } from "./shell/touch-pieces.ts";
export { connectionSections, runtimeCardRows, runtimeSections, settingsPages } from "./settings/slots.ts";
export {
  aboveComposer,
  belowComposer,
  commands,
  composerControls,
  composerGates,
  composerInlines,
  draftActions,
  effects,
  fileOpener,
  limitActions,
  pages,
  projectIcons,
  promptActions,
  promptCards,
  sidebarSections,
  threadActions,
  threadFacts,
  titleBar,
  toolCards,
  userKeymap,
} from "./slots.ts";
export { openPanel } from "./stage/actions.ts";
export { documentSource, panels, stageBar, tabKinds } from "./stage/slots.ts";
export { reviseWork, useWorkRevision } from "./stage/use-work-revision.ts";
export { ProjectMark } from "./threads/project-mark.tsx";
export { projectPlaces, remoteIcon } from "./threads/slots.ts";
export { useWorkbench, type Workbench } from "./workbench.ts";
export { highlight } from "./markdown/highlight.ts";
export { Later } from "./primitives/later.tsx";
export { Region } from "./primitives/region.tsx";
export { turnFooters } from "./transcript/slots.ts";
export { addedFolderMakers } from "./threads/slots.ts";

/** Reading what is in a composer, which `workbench.drafts` holds. */
export * as Draft from "./kit-api/draft.ts";
/** Writing values the way the rest of the interface does. */
export * as format from "./kit-api/format.ts";
/** Keyboard shortcuts on this device. */
export * as Keys from "./kit-api/keys.ts";
