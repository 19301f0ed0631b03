import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import type { Checkout } from "./protocol.ts";
import { describeDistance } from "./words.ts";

/** How far the branch is ahead of its base, or else of its upstream, and behind it. */
export function AheadAndBehind({ checkout: { base, upstream } }: { checkout: Checkout }): ReactNode {
  const ahead = (base ?? upstream)?.ahead ?? 0;
  // New commits in the upstream must show too.
  const behind = base?.behind || (upstream?.behind ?? 0);
  if (ahead + behind === 0) return null;
  const words = [base, upstream].flatMap((distance) => (distance ? describeDistance(distance) : [])).join(". ");
  return (
    <span className="branch-distance" data-tooltip={words}>
      <span className="for-readers">{words}</span>
      {ahead > 0 && (
        <span aria-hidden>
          <ArrowUp />
          {ahead.toLocaleString()}
        </span>
      )}
      {behind > 0 && (
        <span aria-hidden>
          <ArrowDown />
          {behind.toLocaleString()}
        </span>
      )}
    </span>
  );
}
