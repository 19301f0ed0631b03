import { Search } from "lucide-react";
import type { ReactNode } from "react";
import "./settings.css";

/** Narrows a long list on a page. Escape clears it before it closes Settings. */
export function SearchField({
  label,
  query,
  onQuery,
}: {
  label: string;
  query: string;
  onQuery: (query: string) => void;
}): ReactNode {
  return (
    <label className="search-field hstack">
      <Search />
      <input
        aria-label={label}
        placeholder={label}
        autoComplete="off"
        spellCheck={false}
        maxLength={200}
        value={query}
        onChange={({ target }) => onQuery(target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Escape" || query === "") return;
          event.preventDefault();
          onQuery("");
        }}
      />
    </label>
  );
}
