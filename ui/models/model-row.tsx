import { Check, ChevronDown, Eye, EyeOff, type LucideIcon, Star } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import type { Offering } from "../../machines/client/models/offerings.ts";
import type { PickerRow } from "../../machines/client/models/picker-rows.ts";
import { useSlot } from "../hooks.ts";
import { BrandMark, RouteMarks } from "./marks.tsx";
import { modelBadges } from "./slots.ts";

/** These buttons are only for the pointer. A list option may contain no controls, so each also has a key. */
function RowAction({
  icon: Icon,
  name,
  on,
  tooltip,
  act,
}: {
  icon: LucideIcon;
  name: string;
  on: boolean;
  tooltip: string;
  act: () => void;
}): ReactNode {
  const onClick = (event: MouseEvent): void => {
    event.stopPropagation();
    act();
  };
  return (
    <span
      className="model-action"
      data-action={name}
      data-on={on || undefined}
      data-tooltip={tooltip}
      aria-hidden
      onClick={onClick}
    >
      <Icon />
    </span>
  );
}

interface ModelRowProps {
  row: Exclude<PickerRow, { type: "heading" }>;
  /** `route` is for a list of several runtimes, and `provider` for a list of several providers. */
  marks: "route" | "provider" | "none";
  current: boolean;
  favourite: boolean;
  selected: boolean;
  pin: (offering: Offering) => void;
  hide: (offering: Offering) => void;
}

export function ModelRow({ row, marks, current, favourite, selected, pin, hide }: ModelRowProps): ReactNode {
  const badges = useSlot(modelBadges);
  if (row.type === "fold")
    return (
      <>
        <ChevronDown />
        <span className="quiet">
          {row.key === "all" ? `Show all ${row.count.toLocaleString()}` : `Show ${row.count.toLocaleString()} legacy`}
        </span>
      </>
    );
  const { offering, grouped } = row;
  const { model, runtime, providerName, isNew, hidden } = offering;
  return (
    <>
      {marks === "route" ? (
        <RouteMarks runtime={runtime} model={model} />
      ) : (
        marks === "provider" && <BrandMark brand={model.provider} />
      )}
      {grouped && <span className="for-readers">{model.name}</span>}
      <span className={`cut ${hidden ? "quiet" : ""}`}>{grouped ? providerName : model.name}</span>
      {!grouped && marks !== "none" && <span className="for-readers">{providerName}</span>}
      {model.subscription && (
        <span className="badge" data-tooltip="Included in your subscription">
          Included
        </span>
      )}
      {isNew && (
        <span className="badge" data-tone="accent">
          New
        </span>
      )}
      {hidden && <span className="badge">Hidden</span>}
      {selected && (
        <span className="badge" data-tone="accent">
          Selected
        </span>
      )}
      {badges
        .flatMap((badgeOf) => badgeOf(offering) ?? [])
        .map(({ label, about }) => (
          <span key={label} className="badge" data-tone="ask" data-tooltip={about}>
            {label}
          </span>
        ))}
      <span className="grow" />
      {current && <Check role="img" aria-hidden={false} aria-label="in use" />}
      {favourite && <span className="for-readers">pinned</span>}
      <RowAction
        icon={hidden ? Eye : EyeOff}
        name="hide"
        on={false}
        tooltip={hidden ? "Show this model" : "Hide this model"}
        act={() => hide(offering)}
      />
      <RowAction
        icon={Star}
        name="pin"
        on={favourite}
        tooltip={favourite ? "Unpin" : "Pin"}
        act={() => pin(offering)}
      />
    </>
  );
}
