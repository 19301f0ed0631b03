import { ExternalLink, ScrollText } from "lucide-react";
import { type ReactNode, useState } from "react";
import { counted } from "tau/kit";
import { Button, Skeleton, useLoaded } from "tau/kit/view";
import { visit } from "./actions.tsx";
import { CHECK_ICONS } from "./badge.tsx";
import { FixButton, type Subject } from "./conversation.tsx";
import { type Check, requests } from "./protocol.ts";
import { isGreen } from "./words.ts";

const MAX_GREEN_SHOWN = 3;

const showEnd = (log: HTMLElement | null): void => log?.scrollTo({ top: log.scrollHeight });

function Log({ subject, check }: { subject: Subject; check: Check }): ReactNode {
  const { value, error, loading } = useLoaded(requests, "log", { ...subject, check });
  if (loading) return <Skeleton label="Loading the log" />;
  return (
    <pre ref={showEnd} className="request-log" role="region" aria-label={`Log of ${check.name}`} tabIndex={0}>
      {error ?? (value || "This check has no log.")}
    </pre>
  );
}

function CheckRow({ subject, check }: { subject: Subject; check: Check }): ReactNode {
  const [showsLog, setShowsLog] = useState(false);
  const { name, state, summary, url, job } = check;
  const Icon = CHECK_ICONS[state];
  return (
    <li>
      <div className="request-row hstack">
        <span className="request-badge grow">
          <Icon data-state={state} role="img" aria-hidden={false} aria-label={state} />
          <span className="cut">
            {name} <span className="quiet">{summary}</span>
          </span>
        </span>
        {state === "failed" && <FixButton subject={subject} check={check} />}
        {state !== "pending" && (job ?? summary) && (
          <Button look="ghost" icon={ScrollText} aria-expanded={showsLog} onClick={() => setShowsLog(!showsLog)}>
            Log
          </Button>
        )}
        {url && <Button icon={ExternalLink} label={`Open ${name} in the browser`} onClick={() => visit(url)} />}
      </div>
      {showsLog && <Log subject={subject} check={check} />}
    </li>
  );
}

/** `checks` has the worst first. A long list of those that need nobody is folded. */
export function CheckList({ subject, checks }: { subject: Subject; checks: readonly Check[] }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const green = checks.filter(isGreen).length;
  const hidden = showsAll || green <= MAX_GREEN_SHOWN ? 0 : green;
  return (
    <ul aria-label="Checks">
      {checks.slice(0, checks.length - hidden).map((check, at) => (
        <CheckRow key={`${at} ${check.name} ${check.job}`} subject={subject} check={check} />
      ))}
      {hidden > 0 && (
        <li>
          <Button look="ghost" onClick={() => setShowsAll(true)}>
            Show {counted(hidden, "passed or skipped check")}
          </Button>
        </li>
      )}
    </ul>
  );
}
