import type { ReactNode } from "react";

export function Mark(): ReactNode {
  return (
    <svg className="mark" viewBox="0 0 32 32" aria-hidden>
      <rect width="32" height="32" rx="8" />
      <path d="M9 11.5h14M15.5 11.5v8c0 2.4 1.5 3.5 4 3" />
    </svg>
  );
}
