import type { ReactNode } from "react";
import { LIVE_KEY } from "../../machines/client/transcript/rows.ts";
import { liveLabel } from "../../machines/client/transcript/work-labels.ts";
import type { Question } from "../../machines/protocol/question.ts";
import type { ThreadInfo } from "../../machines/protocol/thread.ts";
import type { Item, ItemOf } from "../../machines/protocol/transcript.ts";
import { useSlot } from "../hooks.ts";
import { Spinner } from "../primitives/feedback.tsx";
import { toolCards } from "../slots.ts";
import { Disclosure } from "./disclosure.tsx";
import { LastLines } from "./last-lines.tsx";
import { Elapsed, inProject } from "./tool-row.tsx";

interface LiveLineProps {
  info: ThreadInfo;
  question?: Question;
  turn: readonly Item[];
  /** The calls that this line stands for while it is closed. */
  tools: readonly ItemOf<"tool">[];
  open: boolean;
}

/** The status line of a running turn, above the last few lines of a running command's output. */
export function LiveLine({ info, question, turn, tools, open }: LiveLineProps): ReactNode {
  const { text, subject } = liveLabel(info, question, turn, open ? [] : tools, useSlot(toolCards).labels);
  const output = open ? undefined : tools.find(({ status }) => status === "running")?.text;
  const line = (
    <>
      <Spinner />
      <span className={subject ? "verb" : "cut"}>{text}</span>
      {subject && <span className="cut subject">{inProject(subject, info.cwd)}</span>}
      {info.startedAt !== undefined && <Elapsed since={info.startedAt} />}
    </>
  );
  return (
    <div className="live">
      <div className="work-line">
        {tools.length > 0 ? (
          <Disclosure name={LIVE_KEY} open={open}>
            {line}
          </Disclosure>
        ) : (
          line
        )}
      </div>
      {output && <LastLines text={output} />}
    </div>
  );
}
