import type { ReactNode } from "react";
import { spaced } from "../../machines/protocol/pairing-digits.ts";
import "./connections.css";

/** In a dialog this takes the focus, so that keys that the user was typing cannot answer the request. */
export function Digits({ digits }: { digits: string | undefined }): ReactNode {
  return (
    <output className="pairing-digits" aria-label="Pairing digits" tabIndex={-1} data-first-focus>
      {digits && spaced(digits)}
    </output>
  );
}
