import { ChevronUp, GitPullRequest } from "lucide-react";
import { type ReactNode, useState } from "react";
import { deferred } from "tau/kit/view";
import type { ThreadInfo } from "../common/api.ts";
import Badge from "./badge.tsx";
import { STATUS, type Summary } from "./protocol.ts";

const Details = deferred(() => import("./card-details.tsx"));

/** The thread's request above the composer. It asks the forge for details only while it is open. */
export default function Card({ info, summary }: { info: ThreadInfo; summary?: Summary }): ReactNode {
  const [open, setOpen] = useState(false);
  const status = info.statuses?.[STATUS];
  return (
    <section className="request-card" aria-label="Pull request">
      <button type="button" className="hstack" aria-expanded={open} onClick={() => setOpen(!open)}>
        {summary ? <Badge summary={summary} spelled /> : <GitPullRequest />}
        <span className="cut grow quiet">{status?.label}</span>
        <ChevronUp />
      </button>
      {open && <Details info={info} summary={summary} />}
    </section>
  );
}
