import type { ReactNode } from "react";
import { ACCESS_NAMES } from "../../machines/client/link/device-labels.ts";
import type { Preset } from "../../machines/protocol/frames.ts";
import { type FieldProps, Select } from "../primitives/fields.tsx";

const PRESETS: Record<Preset, string> = { write: ACCESS_NAMES.write, read: ACCESS_NAMES.read };

export function PresetSelect({ onChange, ...field }: FieldProps<Preset>): ReactNode {
  return <Select {...field} options={PRESETS} onChange={(chosen) => onChange(chosen as Preset)} />;
}
