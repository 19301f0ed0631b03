// `tau/kit/view`: what a kit's view part may use.
export { folderName, formatMoment, formatWhen, titleOrUntitled } from "./format.ts";
export { useSelected, useSlot, useStore, useWatched } from "./hooks.ts";
export { Button, IconButton } from "./primitives/button.tsx";
export { Empty, Skeleton, Spinner } from "./primitives/feedback.tsx";
export { ContextMenu, type MenuEntry } from "./primitives/menu.tsx";
export { attempt, toast } from "./primitives/toasts.tsx";
export {
  commands,
  composerControls,
  composerInlines,
  draftActions,
  fileOpener,
  projectIcons,
  sidebarSections,
  threadActions,
  toolCards,
} from "./slots.ts";
export { threadMenu } from "./threads/actions.tsx";
export { type DraftRow, useDraftRows } from "./threads/draft-rows.ts";
export { discardDraft, openThread } from "./threads/navigation.ts";
export { useWorkbench, type Workbench } from "./workbench.ts";
export { ProjectMark } from "./threads/project-mark.tsx";
