import { type ReactNode, useEffect } from "react";
import type { Completion } from "./use-completion.ts";

export const MENU_ID = "composer-suggestions";

export function CompletionMenu({
  completion: { suggestions = [], status, active, accept },
}: {
  completion: Completion;
}): ReactNode {
  useEffect(() => {
    document.getElementById(`${MENU_ID}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active]);
  if (status)
    return (
      <output className="suggestions surface">
        <span className="option quiet">{status}</span>
      </output>
    );
  return (
    <div
      id={MENU_ID}
      className="suggestions surface"
      role="listbox"
      aria-label="Suggestions"
      tabIndex={-1}
      onMouseDown={(event) => event.preventDefault()}
    >
      {suggestions.map((suggestion, index) => (
        <div
          key={`${suggestion.insert} ${suggestion.note}`}
          id={`${MENU_ID}-${index}`}
          className="option"
          role="option"
          aria-selected={index === active}
          onClick={() => accept(suggestion)}
        >
          <span className="cut option-name">{suggestion.name}</span>
          <span className="cut grow quiet">{suggestion.description}</span>
          <span className="option-note caption">{suggestion.note}</span>
        </div>
      ))}
    </div>
  );
}
