import type { ReactNode } from "react";

const SHOWN_PATHS = 200;

export function Paths({ label, paths }: { label: string; paths: readonly string[] }): ReactNode {
  if (paths.length === 0) return null;
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls
    <ul className="workspace-scroll" aria-label={label} tabIndex={0}>
      {paths.slice(0, SHOWN_PATHS).map((path) => (
        <li key={path}>{path}</li>
      ))}
      {paths.length > SHOWN_PATHS && <li>and {(paths.length - SHOWN_PATHS).toLocaleString()} more</li>}
    </ul>
  );
}
