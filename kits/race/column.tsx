import {
  Check,
  ChevronRight,
  CircleAlert,
  CircleCheck,
  CircleHelp,
  CircleX,
  MessageSquare,
  RotateCw,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { counted } from "tau/kit";
import { Button, format, Markdown, reviseWork, RuntimeMark, Spinner, useWorkbench } from "tau/kit/view";
import { ChangedFile, Counts } from "./changed-file.tsx";
import { type Entrant, formatSpan, isRunning, type Race, raceAt, standingOf, winnerOf } from "./protocol.ts";

function EntrantState({ entrant }: { entrant: Entrant }): ReactNode {
  const { stage, verdict, problem } = entrant;
  const marks = { asking: CircleHelp, failed: CircleAlert, judged: verdict === "failed" ? CircleX : CircleCheck };
  const Mark = stage in marks ? marks[stage as keyof typeof marks] : Spinner;
  return (
    <div>
      <output className="race-standing" data-standing={verdict ?? stage}>
        <Mark />
        {standingOf(entrant)}
      </output>
      {problem !== undefined && <p className="race-problem">{problem}</p>}
    </div>
  );
}

function Output({ entrant: { output, verdict } }: { entrant: Entrant }): ReactNode {
  const [toggled, setToggled] = useState<boolean>();
  const open = toggled ?? verdict !== "passed";
  return (
    <div>
      <button type="button" className="race-fold hstack" aria-expanded={open} onClick={() => setToggled(!open)}>
        <ChevronRight />
        The check's output
      </button>
      {open && (
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls
        <pre className="race-output" tabIndex={0}>
          <span>{output.trim()}</span>
        </pre>
      )}
    </div>
  );
}

export function Column({ race, entrant, number }: { race: Race; entrant: Entrant; number: number }): ReactNode {
  const { toast, attempt, peer, whereabouts, navigation } = useWorkbench();
  const { label, machine, thread, stage, changes, files, workMs, cost, answer, kept } = entrant;
  const wins = winnerOf(race) === entrant;
  const isOver = !isRunning(entrant);
  const keep = async (): Promise<void> => {
    const applied = await peer.ask(raceAt(race.id), "keep", { entrant: number });
    reviseWork();
    toast(
      `${label} changed ${counted(applied.files, "file")} in ${format.folderName(applied.folder)}. Nothing is committed yet.`,
    );
  };
  const hasThread = stage !== "starting" && (stage !== "failed" || changes !== undefined);
  return (
    <section className="race-column" aria-label={`${number}. ${label}`}>
      <header>
        <RuntimeMark runtime={entrant.runtime} />
        <h3 className="cut">{label}</h3>
        {machine && <span className="quiet cut">on {machine.name}</span>}
        {(kept ?? wins) && <span className="race-badge">{kept ? "Kept" : "Winner"}</span>}
      </header>
      <EntrantState entrant={entrant} />
      <dl>
        <div>
          <dt>Time</dt>
          <dd>{workMs > 0 ? formatSpan(workMs) : "–"}</dd>
        </div>
        <div>
          <dt>Cost</dt>
          <dd>{cost > 0 ? format.cost(cost) : "–"}</dd>
        </div>
        <div>
          <dt>Changes</dt>
          <dd>
            {changes ? counted(changes.files, "file") : "–"} {changes && <Counts {...changes} />}
          </dd>
        </div>
      </dl>
      <div className="race-actions">
        <Button
          look={wins && !kept ? "primary" : "plain"}
          icon={Check}
          needs="write"
          disabled={!isOver || !changes?.files}
          onClick={() => attempt(keep)}
        >
          Keep
        </Button>
        <Button
          look={stage === "asking" ? "primary" : "ghost"}
          icon={MessageSquare}
          disabled={!hasThread}
          needs={machine ? "owner" : "read"}
          onClick={() => (machine ? whereabouts.go(machine.id, { thread }) : navigation.openThread(thread))}
        >
          {stage === "asking" ? "Answer" : "Thread"}
        </Button>
        <Button
          icon={RotateCw}
          label="Check again"
          needs="write"
          disabled={!isOver || !hasThread}
          onClick={() => attempt(() => peer.ask(raceAt(race.id), "check-again", { entrant: number }))}
        />
      </div>
      <div className="race-details stack">
        {answer !== "" && (
          // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls
          <div className="race-answer" tabIndex={0}>
            <Markdown text={answer} />
          </div>
        )}
        {entrant.output.trim() !== "" && <Output entrant={entrant} />}
        {files.length > 0 && (
          <ul aria-label="Changed files">
            {files.map((file, at) => (
              <ChangedFile
                key={file.path}
                race={race.id}
                entrant={number}
                file={file}
                revision={stage}
                startsOpen={at === 0}
              />
            ))}
          </ul>
        )}
        {changes && changes.files > files.length && <p className="quiet">And {changes.files - files.length} more.</p>}
      </div>
    </section>
  );
}
