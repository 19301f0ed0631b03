import type { ReactNode } from "react";
import { MAX_LINE_LENGTH, shownText, useColours } from "./colours.ts";
import { changedWords, endingToShow, piecesOf } from "./line-marks.ts";
import type { Hunk, Line } from "./protocol.ts";
import type { RowOf } from "./rows.ts";

const KINDS = { "+": "added line", "-": "removed line", " ": "line" };

/** A mouse selects code, and comments through the line's number. A finger may tap anywhere on the line. */
const isTap = (): boolean => matchMedia("(pointer: coarse)").matches && getSelection()?.isCollapsed !== false;

function Code({ path, hunk, line, onTap }: { path: string; hunk: Hunk; line: Line; onTap: () => void }): ReactNode {
  const colours = useColours(path, hunk, line);
  const pieces = piecesOf(colours ?? [[shownText(line)]], changedWords(hunk, line));
  const hasBom = line.sign !== " " && line.text.startsWith("\uFEFF");
  const tags = [hasBom ? "BOM" : undefined, endingToShow(hunk, line)].filter((tag) => tag !== undefined);
  return (
    <span
      className="review-code"
      role="presentation"
      data-sign={line.sign === "-" ? "−" : line.sign}
      onClick={() => isTap() && onTap()}
    >
      {pieces.map(({ text, kind, isChanged }, at) => {
        const Tag = isChanged ? "mark" : "span";
        return (
          <Tag key={at} className={kind && `syntax-${kind}`}>
            {text}
          </Tag>
        );
      })}
      {tags.map((tag) => (
        <span key={tag} className="review-tag" role="img" aria-label={tag} />
      ))}
      {line.text.length > MAX_LINE_LENGTH && <em> and {line.text.length - MAX_LINE_LENGTH} more characters</em>}
      {line.unended && <em> no newline at the end</em>}
    </span>
  );
}

interface LineRowProps {
  row: RowOf<"lines">;
  hasCursor: boolean;
  comment: (line: Line) => void;
}

export function LineRow({ row: { file, hunk, lines }, hasCursor, comment }: LineRowProps): ReactNode {
  return lines.map((line, side) => (
    <div key={side} className="review-line" data-sign={line?.sign ?? "none"}>
      {line && (
        <>
          <button
            type="button"
            className="review-numbers"
            aria-label={`Comment on ${KINDS[line.sign]} ${(lines.length === 2 && side === 0 ? line.old : line.new) ?? line.old} of ${file.path}`}
            aria-description={shownText(line)}
            data-stop
            tabIndex={hasCursor ? 0 : -1}
            data-old={side === 0 ? (line.old ?? "") : undefined}
            data-new={side === lines.length - 1 ? (line.new ?? "") : undefined}
            onClick={() => comment(line)}
          />
          <Code path={file.path} hunk={hunk} line={line} onTap={() => comment(line)} />
        </>
      )}
    </div>
  ));
}
