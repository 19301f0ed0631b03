import type { ReactNode } from "react";
import type { MathRequest } from "./typeset.ts";

interface FormulaFrameProps extends MathRequest {
  source: string;
  /** The typeset formula. The source shows until it is there. */
  children?: ReactNode;
}

export function FormulaFrame({ display, source, children }: FormulaFrameProps): ReactNode {
  return (
    <span className="formula" data-display={display || undefined} aria-busy={!children}>
      <span className="formula-source" aria-hidden={Boolean(children)}>
        {source}
      </span>
      {children}
    </span>
  );
}
