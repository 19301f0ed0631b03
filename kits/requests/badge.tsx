import {
  Ban,
  Check,
  CircleDashed,
  CircleSlash,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  GitPullRequestDraft,
  type LucideIcon,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import type { CheckState, Summary } from "./protocol.ts";
import { describeState } from "./words.ts";

const STATES = { draft: GitPullRequestDraft, open: GitPullRequest, merged: GitMerge, closed: GitPullRequestClosed };
export const CHECK_ICONS: Record<CheckState, LucideIcon> = {
  failed: X,
  pending: CircleDashed,
  cancelled: Ban,
  passed: Check,
  skipped: CircleSlash,
};

/** With `spelled`, the state is shown in words too. */
export default function Badge({ summary, spelled }: { summary: Summary; spelled?: boolean }): ReactNode {
  const { label, state, verdict } = summary;
  const [State, Verdict] = [STATES[state], verdict && CHECK_ICONS[verdict]];
  const words = describeState(summary);
  return (
    <span className="request-badge" data-tooltip={spelled ? undefined : `${label} ${words}`}>
      <State data-state={state} />
      {label} <span className={spelled ? undefined : "for-readers"}>{words}</span>
      {Verdict && <Verdict data-state={verdict} />}
    </span>
  );
}
