import { type ReactNode, useState } from "react";
import { Dialog, Picker, useCloseOverlay } from "tau/kit/widgets";
import type { ActionResult } from "./protocol.ts";

interface ChoiceDialogProps {
  choices: NonNullable<ActionResult["choices"]>;
  choose: (index: number) => void;
}

/** Replaces a drop-down list of the page. */
export function ChoiceDialog({ choices, choose }: ChoiceDialogProps): ReactNode {
  const [query, setQuery] = useState("");
  const close = useCloseOverlay();
  const offered = choices.flatMap(({ label, disabled }, index) =>
    disabled || !label.toLowerCase().includes(query.toLowerCase())
      ? []
      : { key: String(index), content: <span className="cut">{label}</span>, choose: () => (close(), choose(index)) },
  );
  return (
    <Dialog title="The page's list" size="picker">
      <Picker
        label="Entries"
        placeholder="Choose an entry"
        query={query}
        onQuery={setQuery}
        choices={offered}
        startOn={String(choices.findIndex(({ chosen }) => chosen))}
        empty="No entry matches."
      />
    </Dialog>
  );
}
