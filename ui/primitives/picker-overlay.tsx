import type { ReactNode } from "react";
import { Dialog } from "./dialog.tsx";
import { Picker, type PickerProps } from "./picker.tsx";
import { Popover } from "./popover.tsx";

type Props = Omit<PickerProps, "label"> & { title: string; label?: string; anchor?: Element };

/** A search field over a list of any length. It opens at its `anchor`, or with none, as from the palette, in a dialog. */
export function PickerOverlay({ title, label = title, anchor, ...picker }: Props): ReactNode {
  const frame = { title, children: <Picker label={label} {...picker} /> };
  return anchor ? <Popover anchor={anchor} align="center" {...frame} /> : <Dialog size="picker" {...frame} />;
}
