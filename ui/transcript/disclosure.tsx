import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { useTranscript } from "./thread-context.ts";

interface DisclosureProps {
  /** The key that the reader's choice is kept under. */
  name: string;
  open: boolean;
  children?: ReactNode;
}

/** A muted line that expands in place. */
export function Disclosure({ name, open, children }: DisclosureProps): ReactNode {
  const { toggle } = useTranscript();
  return (
    <button type="button" className="disclosure" aria-expanded={open} onClick={() => toggle(name, !open)}>
      {children}
      <ChevronRight className="chevron" />
    </button>
  );
}
