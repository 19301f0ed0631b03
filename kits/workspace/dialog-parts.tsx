import type { ReactNode } from "react";
import { Button, Callout, useWorkbench } from "tau/kit/view";
import { useAwaitsTrust } from "./hooks.ts";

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

export function TeardownNote({ cwd }: { cwd: string }): ReactNode {
  const { overlay, navigation } = useWorkbench();
  if (!useAwaitsTrust(cwd, "teardown")) return null;
  const show = (): void => {
    overlay.close();
    navigation.openSettings("workspace", "teardown");
  };
  return (
    <Callout level="info" title="The teardown script will be skipped" actions={<Button onClick={show}>Review…</Button>}>
      <p>It runs only if you trust the project.</p>
    </Callout>
  );
}
