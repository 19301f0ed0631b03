// `tau/kit/widgets`: the heavier primitives. Import them from a `deferred` view, so that no start waits for them.
export { Dialog } from "./primitives/dialog.tsx";
export { Select, Switch, TextInput } from "./primitives/fields.tsx";
export { Field, Form } from "./primitives/form.tsx";
export { PickerOverlay } from "./primitives/picker-overlay.tsx";
export { SettingRow, SettingsSection, useSetting } from "./settings/layout.tsx";
export { FileDocument } from "./stage/documents.tsx";
export { useInSight } from "./stage/use-in-sight.ts";
export { Images } from "./transcript/images.tsx";
export { AddProvider } from "./settings/pages/provider-list.tsx";
export { models as modelRows } from "./palette/choice-rows.tsx";
export { RemoteHostSettings } from "./remote-hosts/settings.tsx";
export { RemoteHostStatusLabel } from "./remote-hosts/status.tsx";
export { addContext } from "./composer/add-context.ts";
export { ThreadQuestion } from "./composer/thread-question.tsx";
export { Failure } from "./transcript/failure.tsx";
