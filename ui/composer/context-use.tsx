import type { ReactNode } from "react";
import { formatCount } from "../format.ts";
import { Button } from "../primitives/button.tsx";
import { useWorkbench } from "../workbench.ts";
import type { ComposerState } from "./state.ts";

/** From this share of the context on, the dial warns and offers to compact. */
const NEARLY_FULL = 0.75;

/** How much of the model's context the thread fills. */
export function ContextUse({ composer: { info, model } }: { composer: ComposerState }): ReactNode {
  const workbench = useWorkbench();
  const used = info?.usage?.contextTokens;
  if (!info || used === undefined) return null;
  const room = info.usage?.contextWindow ?? model?.contextWindow;
  const share = room ? used / room : 0;
  const percent = share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;
  const label = room ? percent : formatCount(used);
  const about = `${formatCount(used)}${room ? ` of ${formatCount(room)}` : ""} tokens of context used.`;
  const dial = (
    <svg className="dial" viewBox="0 0 16 16" data-full={share >= NEARLY_FULL || undefined} aria-hidden>
      <circle cx="8" cy="8" r="6" />
      <circle cx="8" cy="8" r="6" pathLength="1" strokeDasharray={`${Math.min(1, share)} 1`} />
    </svg>
  );
  return share >= NEARLY_FULL && info.capabilities.compact ? (
    <Button
      look="ghost"
      aria-label={`Compact context, ${label} used`}
      data-tooltip={`${about} Click to compact.`}
      onClick={() => workbench.commands.run("thread.compact")}
    >
      {dial}
      {label}
    </Button>
  ) : (
    <span className="context-use hstack caption" role="img" aria-label={about} data-tooltip={about}>
      {dial}
      {label}
    </span>
  );
}
