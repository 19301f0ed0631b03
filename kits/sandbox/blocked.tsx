import { ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useLoaded } from "tau/kit/view";
import { sandbox } from "./protocol.ts";

/** What the sandbox blocked in a finished turn. */
export default function Blocked({ thread, at }: { thread: string; at: number }): ReactNode {
  const { value: lines = [] } = useLoaded(sandbox, "blocked", { thread, at });
  if (lines.length === 0) return null;
  return (
    <div className="sandbox-blocked" role="group" aria-label="Blocked by the sandbox">
      <p className="caption hstack">
        <ShieldAlert /> Blocked by the sandbox
      </p>
      <ul>
        {lines.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </div>
  );
}
