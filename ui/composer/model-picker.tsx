import { Check } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { modelsOf } from "../../machines/protocol/models.ts";
import { formatCount } from "../format.ts";
import { useWatched } from "../hooks.ts";
import { Popover } from "../primitives/dialog.tsx";
import { matching } from "../primitives/matching.ts";
import { Picker } from "../primitives/picker.tsx";
import { useWorkbench } from "../workbench.ts";
import { composerField } from "./field.ts";
import { NoModel } from "./no-model.tsx";

export default function ModelPicker({
  anchor,
  id,
  current,
}: {
  anchor: Element;
  id: string;
  current?: string;
}): ReactNode {
  const { peer, models, drafts, overlay } = useWorkbench();
  const catalog = useWatched(models, (listed) => listed ?? undefined);
  const [query, setQuery] = useState("");
  useEffect(() => peer.send(modelsOf("pi"), "refresh", {}), [peer]);

  const choices = matching(
    catalog?.models ?? [],
    query,
    ({ name }) => name,
    ({ key }) => key,
  ).map(({ key, name, provider, contextWindow, subscription }) => ({
    key,
    content: (
      <>
        <span className="cut option-name">{name}</span>
        <span className="cut grow quiet">
          {provider}
          {subscription && ", subscription"}
        </span>
        <span className="option-note">{formatCount(contextWindow)}</span>
        <Check visibility={key === current ? "visible" : "hidden"} />
      </>
    ),
    choose() {
      drafts.change(id, { model: key });
      overlay.set(undefined);
    },
  }));
  const empty = !catalog ? (
    "Asking Pi for its models…"
  ) : catalog.models.length === 0 ? (
    <NoModel problem={catalog.problem} />
  ) : (
    "No model matches."
  );
  return (
    <Popover title="Model" anchor={anchor} side="top" finalFocus={composerField}>
      <Picker
        label="Models"
        placeholder="Search models"
        query={query}
        onQuery={setQuery}
        choices={choices}
        stale={!catalog}
        startOn={current}
        empty={empty}
      />
    </Popover>
  );
}
