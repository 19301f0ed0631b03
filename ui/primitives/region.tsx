import type { ComponentType, ReactNode } from "react";
import type { Slot } from "../../machines/kit/slot.ts";
import { type Access, permits } from "../../machines/protocol/actor.ts";
import { useSlot, useStore } from "../hooks.ts";
import { useWorkbench } from "../workbench.ts";
import { Boundary } from "./feedback.tsx";

/** A view that is contributed to a slot which `Region` draws. */
export interface RegionView<Props = object> {
  readonly id: string;
  /** It is left out on a device with less access. */
  readonly needs?: Access;
  /** For a slot that is drawn in several places, which of the others this view is for. */
  readonly place?: string;
  readonly View: ComponentType<Props>;
}

/** Draws what a slot holds. A view that throws takes no other with it. */
export function Region<Props extends object>({
  slot,
  props,
  place,
}: {
  slot: Slot<RegionView<Props>>;
  props: Props;
  place?: string;
}): ReactNode {
  const access = useStore(useWorkbench().access);
  return useSlot(slot)
    .filter((view) => view.place === place && permits(access, view.needs ?? "read"))
    .map(({ id, View }) => (
      <Boundary key={id} name={id}>
        <View {...props} />
      </Boundary>
    ));
}
