import { type ReactNode, useState } from "react";
import { matching } from "../primitives/matching.ts";
import { PickerOverlay } from "../primitives/picker-overlay.tsx";
import { useWorkbench } from "../workbench.ts";
import { focusComposer } from "./field.ts";
import { historyOf } from "./history.ts";

export default function HistoryPicker({ id }: { id: string }): ReactNode {
  const workbench = useWorkbench();
  const [query, setQuery] = useState("");
  const choices = matching(historyOf(workbench, id), query, (text) => text.slice(0, 2000)).map((text) => ({
    key: text,
    content: <span className="cut">{text.slice(0, 300)}</span>,
    choose() {
      workbench.overlay.set(undefined);
      workbench.drafts.restore(id, { text });
      focusComposer();
    },
  }));
  return (
    <PickerOverlay
      title="Earlier prompts"

      placeholder="Search your earlier prompts"
      query={query}
      onQuery={setQuery}
      choices={choices}
      empty={query ? "No prompt matches." : "Prompts that you send appear here."}
    />
  );
}
