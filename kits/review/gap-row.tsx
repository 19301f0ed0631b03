import { ArrowDownFromLine, ArrowUpFromLine, UnfoldVertical } from "lucide-react";
import type { ReactNode } from "react";
import { counted } from "tau/kit";
import { Button } from "tau/kit/view";
import type { Gap } from "./context-lines.ts";
import type { RowOf } from "./rows.ts";

const STEP = 20;

/** Stands for hidden unchanged lines, and shows some or all of them. */
export function GapRow({
  row: { file, gap, index },
  reveal,
}: {
  row: RowOf<"gap">;
  reveal: (gap: Gap) => void;
}): ReactNode {
  const { first, last } = gap;
  const count = last - first + 1;
  const words = Number.isFinite(count) ? `Show ${counted(count, "unchanged line")}` : "Show the rest of the file";
  return (
    <div className="review-gap">
      {count > STEP && index > 0 && (
        <Button
          icon={ArrowDownFromLine}
          label={`Show ${STEP} lines below hunk ${index} of ${file.path}`}
          tooltip={`Show the next ${STEP} lines`}
          data-stop
          onClick={() => reveal({ first, last: first + STEP - 1 })}
        />
      )}
      {count > STEP && index < file.hunks.length && (
        <Button
          icon={ArrowUpFromLine}
          label={`Show ${STEP} lines above hunk ${index + 1} of ${file.path}`}
          tooltip={`Show the previous ${STEP} lines`}
          data-stop
          onClick={() => reveal({ first: last - STEP + 1, last })}
        />
      )}
      <Button look="ghost" icon={UnfoldVertical} aria-description={file.path} data-stop onClick={() => reveal(gap)}>
        {words}
      </Button>
    </div>
  );
}
