import { CircleStop, FilePen, FilePlus, FileText, type LucideIcon, Search, Terminal, Wrench } from "lucide-react";
import { type ReactNode, useCallback, useLayoutEffect, useRef } from "react";
import { hasFailed } from "../../machines/client/transcript/rows.ts";
import { formatDuration, isAboutFile, wordsOf } from "../../machines/client/transcript/work-labels.ts";
import { jsonOf } from "../../machines/json.ts";
import { wasDenied } from "../../machines/protocol/denials.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import type { ItemOf, ToolAction } from "../../machines/protocol/transcript.ts";
import { formatMoment } from "../format.ts";
import { useLoaded, useNow, useSlot } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { deferred } from "../primitives/deferred.tsx";
import { Spinner } from "../primitives/feedback.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { toolCards } from "../slots.ts";
import { useWorkbench } from "../workbench.ts";
import { AnsiText } from "./ansi-text.tsx";
import { Diff, type DiffLine, diffOf, DiffStat } from "./diff.tsx";
import { Disclosure } from "./disclosure.tsx";
import { FileLink } from "./file-link.tsx";
import { Images } from "./images.tsx";
import { LastLines } from "./last-lines.tsx";
import { useTranscript } from "./thread-context.ts";

type Tool = ItemOf<"tool">;

const OutputDialog = deferred(() => import("./output-dialog.tsx"));
const ICONS: Record<ToolAction, LucideIcon> = {
  read: FileText,
  edit: FilePen,
  write: FilePlus,
  run: Terminal,
  search: Search,
  other: Wrench,
};
const ENDINGS = { stopped: "Stopped", denied: "Denied", failed: "Failed", unfinished: "No result" };

export function Elapsed({ since }: { since: number }): ReactNode {
  return <span className="elapsed">{formatDuration(useNow(1000) - since)}</span>;
}

export function inProject(path: string, cwd: string): string {
  return path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path;
}

function prettyInput({ input }: Tool): string {
  return JSON.stringify(jsonOf(input), undefined, 2) ?? input;
}

/** A command's output shows its end, and keeps to it as it grows. */
function Output({ tool }: { tool: Tool }): ReactNode {
  const element = useRef<HTMLPreElement>(null);
  const atEnd = useRef(tool.action === "run");
  useLayoutEffect(() => {
    if (element.current && atEnd.current) element.current.scrollTop = element.current.scrollHeight;
  }, [tool.text]);
  return (
    <pre
      ref={element}
      className="output"
      tabIndex={0}
      onScroll={({ currentTarget: box }) => (atEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < 4)}
    >
      <AnsiText text={tool.text.trimEnd()} />
    </pre>
  );
}

/** At the level `everything`, an output that fits one part is shown whole. */
function useWholeOutput(tool: Tool): Tool {
  const { peer } = useWorkbench();
  const { thread, detail } = useTranscript();
  const call = detail === "everything" && tool.clipped && tool.status !== "running" ? tool.call : undefined;
  const { value: part } = useLoaded(
    useCallback(
      () => (call === undefined ? undefined : peer.ask(threadAt(thread), "tool-output", { call, offset: 0 })),
      [peer, thread, call],
    ),
  );
  return part && part.next >= part.total ? { ...tool, text: part.text, clipped: false } : tool;
}

function Details({ tool: given, diff }: { tool: Tool; diff?: readonly DiffLine[] }): ReactNode {
  const { overlay } = useWorkbench();
  const { thread, detail } = useTranscript();
  const tool = useWholeOutput(given);
  const longCommand = tool.action === "run" && (tool.subject.length > 70 || tool.subject.includes("\n"));
  const input =
    detail === "everything" || tool.action === "other" ? prettyInput(tool) : longCommand ? tool.subject : undefined;
  return (
    <div className="tool-details">
      {input && input !== "{}" && (
        <pre className="output input" tabIndex={0}>
          {input}
        </pre>
      )}
      {diff ? (
        <Diff lines={diff} />
      ) : tool.text.trim() ? (
        <Output tool={tool} />
      ) : (
        <p className="no-output">{tool.status === "running" ? "No output yet" : "No output"}</p>
      )}
      {(tool.clipped || tool.changes) && tool.status !== "running" && (
        <Button
          look="ghost"
          className="show-all"
          onClick={() => overlay.set(<OutputDialog thread={thread} tool={tool} />)}
        >
          Show the full {tool.changes ? "diff" : "output"}
        </Button>
      )}
      <Images images={tool.images} />
    </div>
  );
}

export function ToolRow({ tool, open, nested }: { tool: Tool; open: boolean; nested: boolean }): ReactNode {
  const { peer } = useWorkbench();
  const { thread, cwd, detail, readOnly } = useTranscript();
  const label = useSlot(toolCards).labels.get(tool.name);
  const words = wordsOf(tool, label);
  const Icon = label?.icon ?? ICONS[tool.action];
  const running = tool.status === "running";
  const status = tool.stopped ? "stopped" : wasDenied(tool) ? "denied" : tool.status;
  const diff = diffOf(tool);
  const subject = inProject(words.subject, cwd);
  const took = (tool.endedAt ?? tool.at) - tool.at;
  const head = (
    <>
      {running ? <Spinner /> : <Icon />}
      <span className="verb">{words.verb}</span>
    </>
  );
  const facts = (
    <>
      {diff && <DiffStat lines={diff} changes={tool.changes} />}
      {status !== "running" && status !== "done" && <span className="tool-status">{ENDINGS[status]}</span>}
      {running ? <Elapsed since={tool.at} /> : took >= 1000 && <span className="elapsed">{formatDuration(took)}</span>}
    </>
  );
  return (
    <div
      className="tool"
      data-status={status}
      data-nested={nested || undefined}
      data-whole={detail === "everything" || undefined}
    >
      <div className="work-line">
        {isAboutFile(tool) ? (
          <>
            {head}
            <FileLink path={tool.subject} line={Number(diff?.find(({ sign }) => sign !== " ")?.number) || undefined}>
              <span className="cut subject">{subject || "a file"}</span>
            </FileLink>
            <Disclosure name={tool.id} open={open}>
              <span className="for-readers">{`Details of ${tool.name} ${subject}`}</span>
              {facts}
            </Disclosure>
          </>
        ) : (
          <Disclosure name={tool.id} open={open}>
            {head}
            {subject && <span className="cut subject">{subject}</span>}
            {facts}
          </Disclosure>
        )}
        {running && !readOnly && (
          <Button
            needs="write"
            icon={CircleStop}
            label="Stop this tool call"
            tooltip="Stop this tool call and the agent"
            onClick={() => attempt(() => peer.ask(threadAt(thread), "stop", {}))}
          />
        )}
        {detail === "everything" && <time className="stamp">{formatMoment(tool.at)}</time>}
      </div>
      {open && <Details tool={tool} diff={diff} />}
      {!open && detail === "focused" && hasFailed(tool) && <LastLines text={tool.text} />}
    </div>
  );
}
