import { Check, FileText, type LucideIcon, Minus, Plus, Square, SquareCheck, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Button, MiddleTruncate } from "tau/kit/view";
import type { Verb } from "./actions.ts";
import type { ShownFile } from "./comments.ts";
import { splitsIntoHunks } from "./hunks.ts";
import type { RowOf } from "./rows.ts";

type Offer = readonly [verb: Verb, word: string, icon: LucideIcon];
const OFFERS: Record<NonNullable<ShownFile["group"]>, readonly Offer[]> = {
  conflicts: [["stage", "Mark as resolved", Check]],
  unstaged: [
    ["revert", "Revert", Undo2],
    ["stage", "Stage", Plus],
  ],
  staged: [["unstage", "Unstage", Minus]],
};

function Offers({
  file,
  what,
  name,
  run,
}: {
  file: ShownFile;
  what: string;
  name: string;
  run: (verb: Verb) => void;
}): ReactNode {
  return (file.group ? OFFERS[file.group] : []).map(([verb, word, icon]) => (
    <Button
      key={verb}
      icon={icon}
      label={`${word} ${name}`}
      tooltip={`${word}${what}`}
      data-stop
      // A double click would also hit the change that moves up into this one's place.
      onClick={({ detail }) => detail < 2 && run(verb)}
    />
  ));
}

export function Counts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="review-counts">
      {added > 0 && <ins>+{added}</ins>}
      {removed > 0 && <del>−{removed}</del>}
    </span>
  );
}

export function HeadingRow({
  row: { text, file },
  moveAll,
}: {
  row: RowOf<"heading">;
  moveAll: (group: "unstaged" | "staged") => void;
}): ReactNode {
  const group = file?.group;
  return (
    <div className="review-group hstack">
      <h2 className="review-heading grow">{text}</h2>
      {(group === "unstaged" || group === "staged") && (
        <Button
          look="ghost"
          icon={group === "staged" ? Minus : Plus}
          onClick={({ detail }) => detail < 2 && moveAll(group)}
        >
          {group === "staged" ? "Unstage all" : "Stage all"}
        </Button>
      )}
    </div>
  );
}

interface FileRowProps {
  row: RowOf<"file">;
  run: (verb: Verb) => void;
  open: () => void;
  toggleViewed: () => void;
}

export function FileRow({ row: { file, viewed }, run, open, toggleViewed }: FileRowProps): ReactNode {
  const { path, from, status, kind } = file;
  return (
    <div className="review-file" data-viewed={viewed}>
      <MiddleTruncate text={path} className="review-path" />
      <span className="cut grow review-status">
        {from === undefined ? status !== "modified" && status : `renamed from ${from}`}
      </span>
      <Counts {...file} />
      <Button
        look="ghost"
        role="checkbox"
        aria-checked={viewed}
        aria-label={`Viewed ${path}`}
        icon={viewed ? SquareCheck : Square}
        data-stop
        onClick={toggleViewed}
      >
        <span className="review-word">Viewed</span>
      </Button>
      {status !== "deleted" && kind !== "submodule" && (
        <Button icon={FileText} label={`Open ${path}`} tooltip="Open the file" data-stop onClick={open} />
      )}
      <Offers file={file} what="" name={path} run={run} />
    </div>
  );
}

export function HunkRow({
  row: { file, hunk, index },
  run,
}: {
  row: RowOf<"hunk">;
  run: (verb: Verb) => void;
}): ReactNode {
  const { start, count } = hunk.new.count > 0 ? hunk.new : hunk.old;
  return (
    <div className="review-hunk caption">
      <span>{count > 1 ? `Lines ${start}–${start + count - 1}` : `Line ${start}`}</span>
      <span className="cut grow">{hunk.heading}</span>
      {splitsIntoHunks(file) && file.group !== "conflicts" && (
        <Offers file={file} what=" this hunk" name={`hunk ${index + 1} of ${file.path}`} run={run} />
      )}
    </div>
  );
}
