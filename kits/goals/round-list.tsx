import { Check, ChevronRight, X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { counted } from "tau/kit";
import { promptActions, Region, useThreadWatch, useWatched } from "tau/kit/view";
import { type Goal, isOver, type Result } from "./protocol.ts";

const nameOf = (round: number): string => (round === 0 ? "At the start" : `Round ${round}`);

function Output({ text }: { text: string }): ReactNode {
  return (
    <pre className="goal-output" role="region" aria-label="The check's output" tabIndex={0}>
      {text.trimEnd() || "The check has printed nothing."}
    </pre>
  );
}

/** The buttons of the round's prompt, such as Rewind. */
function PromptActions({ thread, prompt }: { thread: string; prompt: string }): ReactNode {
  const entry = useWatched(
    useThreadWatch(thread),
    ({ items }) => items.findLast((item) => item.kind === "user" && item.prompt === prompt)?.entry,
  );
  return entry && <Region slot={promptActions} props={{ thread, entry }} />;
}

function Round(props: { goal: Goal; result: Result; isOpen: boolean; toggle: () => void }): ReactNode {
  const { goal, result, isOpen, toggle } = props;
  const { round, problem, changed, output, prompt } = result;
  return (
    <li data-passed={problem === undefined}>
      <div className="goal-round hstack">
        <button type="button" className="hstack grow" aria-expanded={isOpen} onClick={toggle}>
          <ChevronRight className="goal-chevron" />
          {problem === undefined ? <Check /> : <X />}
          <span className="goal-label">{nameOf(round)}</span>
          <span className="cut grow">{problem ?? "The check passed."}</span>
          {changed !== undefined && <span className="goal-note">{counted(changed, "file")} changed</span>}
        </button>
        {isOver(goal) && prompt && <PromptActions thread={goal.thread} prompt={prompt} />}
      </div>
      {isOpen && <Output text={output ?? "The next round's prompt in the transcript has this output."} />}
    </li>
  );
}

/** Each round's result. The latest output is open, unless the user has chosen another. */
export function Rounds({ goal }: { goal: Goal }): ReactNode {
  const { results, output, round } = goal;
  const list = useRef<HTMLOListElement>(null);
  const [chosen, choose] = useState<number | null>();
  const open = chosen === undefined && output === undefined ? results.at(-1)?.round : chosen;
  useEffect(() => {
    list.current?.scrollTo({ top: list.current.scrollHeight });
  }, [results.length, goal.stage]);
  return (
    <ol ref={list} className="goal-rounds" aria-label="Rounds">
      {results.map((result) => (
        <Round
          key={result.round}
          goal={goal}
          result={result}
          isOpen={open === result.round}
          toggle={() => choose(open === result.round ? null : result.round)}
        />
      ))}
      {output !== undefined && (
        <li>
          <div className="goal-round hstack">
            <span className="goal-label">{nameOf(round)}</span>
            <span>{goal.stage === "checking" ? "The check is running." : "The check was stopped."}</span>
          </div>
          <Output text={output} />
        </li>
      )}
    </ol>
  );
}
