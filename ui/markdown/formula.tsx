import { createElement, memo, type ReactNode, useCallback, useMemo } from "react";
import { useLoaded } from "../hooks.ts";
import { DrawingWorker } from "./drawing-worker.ts";
import { FormulaFrame } from "./formula-frame.tsx";
import type { MathNode, MathRequest } from "./typeset.ts";
import "./formula.css";

const worker = new DrawingWorker<MathRequest, MathNode[]>(
  () => new Worker(new URL("./formula-worker.ts", import.meta.url), { type: "module" }),
);

// Browsers copy a line break after each `<math>` element, even one that cannot be selected.
document.addEventListener("copy", (event) => {
  const selection = getSelection();
  const inline = document.querySelectorAll<HTMLElement>(".formula:not([data-display]) > .formula-typeset");
  const selected = [...inline].filter((element) => selection?.containsNode(element, true));
  if (selected.length === 0 || event.defaultPrevented) return;
  for (const element of selected) element.hidden = true;
  event.clipboardData?.setData("text/plain", String(selection));
  for (const element of selected) element.hidden = false;
  event.preventDefault();
});

function elementOf(node: MathNode): ReactNode {
  return typeof node === "string" ? node : createElement(node.tag, node.props, ...node.children.map(elementOf));
}

/** `source` is the formula as it was written, which a selection copies and which shows if it cannot be typeset. */
function Formula({ tex, display, source }: MathRequest & { source: string }): ReactNode {
  const known = useMemo(() => worker.known({ tex, display }), [tex, display]);
  const load = useCallback(() => (known ? undefined : worker.draw({ tex, display })), [known, tex, display]);
  const { value: answer } = useLoaded(load);
  const { value: nodes, problem } = known ?? answer ?? {};
  if (problem !== undefined)
    return (
      <code
        className="formula-failed"
        data-tooltip={`This formula could not be rendered. ${problem.split("\n", 1)[0]?.trim()}`}
      >
        {source}
      </code>
    );
  return (
    <FormulaFrame tex={tex} display={display} source={source}>
      {nodes && createElement("span", { className: "formula-typeset" }, ...nodes.map(elementOf))}
    </FormulaFrame>
  );
}

export default memo(Formula);
