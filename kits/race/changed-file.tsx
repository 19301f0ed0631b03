import { ChevronRight } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import { Patch } from "tau/kit";
import { MiddleTruncate, Skeleton, useLoaded, useWorkbench } from "tau/kit/view";
import { FileDocument } from "tau/kit/widgets";
import { type Entrant, raceAt } from "./protocol.ts";

const SHOWN_LINES = 2000;

interface Props {
  readonly race: string;
  readonly entrant: number;
  readonly file: Entrant["files"][number];
  /** Changes when the entrant is judged anew. */
  readonly revision: string;
}

export function Counts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="race-counts">
      {added > 0 && <span data-sign="+">+{added}</span>}
      {removed > 0 && <span data-sign="-">−{removed}</span>}
    </span>
  );
}

function FileDiff({ race, entrant, file: { path }, revision }: Props): ReactNode {
  const { peer } = useWorkbench();
  const load = useCallback(
    async () => Patch.linesOf(Patch.read(await peer.ask(raceAt(race), "diff", { entrant, path }))),
    [peer, race, entrant, path],
  );
  const { value: lines, error } = useLoaded(load, revision);
  if (error !== undefined) return <p className="quiet">{error}</p>;
  if (!lines) return <Skeleton label="Reading the diff" lines={2} />;
  if (lines.length === 0) return <p className="quiet">No lines of text have changed.</p>;
  return (
    <div className="race-patch">
      <FileDocument file={`${race}/${entrant}/${path}`} lines={lines.slice(0, SHOWN_LINES)} />
      {lines.length > SHOWN_LINES && <p className="quiet">The rest is in the entrant's thread, under Review.</p>}
    </div>
  );
}

export function ChangedFile({ startsOpen, ...props }: Props & { startsOpen: boolean }): ReactNode {
  const [open, setOpen] = useState(startsOpen);
  return (
    <li>
      <button type="button" className="race-fold hstack" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        <MiddleTruncate text={props.file.path} />
        <Counts {...props.file} />
      </button>
      {open && <FileDiff {...props} />}
    </li>
  );
}
