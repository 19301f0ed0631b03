// `tau/kit/widgets`: the heavier primitives. Import them from a `deferred` view, so that no start waits for them.
export { ConfirmDialog, Dialog, useCloseOverlay } from "./primitives/dialog.tsx";
export { Select, Switch, TextInput } from "./primitives/fields.tsx";
export { type Choice, Picker } from "./primitives/picker.tsx";
export { PickerOverlay, Popover, Sheet } from "./primitives/popover.tsx";
export { RenameDialog } from "./primitives/rename-dialog.tsx";
export { SettingRow, SettingsSection, useSetting } from "./settings/layout.tsx";
export { DiffDocument, MarkdownDocument } from "./stage/documents.tsx";
export { useInSight } from "./stage/use-in-sight.ts";
export { Images } from "./transcript/images.tsx";
export { ProjectTrust } from "./settings/pages/trust-row.tsx";
export { GrantDialog } from "./platform/grant-dialog.tsx";
export { KitRow } from "./platform/kit-row.tsx";
export { SearchField } from "./settings/search-field.tsx";
export { models as modelRows } from "./palette/choice-rows.tsx";
export { addingMachines, type Attempt, type Wish } from "../machines/protocol/adding-machines.ts";
export { type HostIdentity, network } from "../machines/protocol/network.ts";
export { RemoteThread } from "./machines/remote-thread.tsx";
export { MachineStanding, TryAgain } from "./machines/standing.tsx";
