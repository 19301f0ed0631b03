import { Code, Maximize2, Minimize2, Workflow } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { useLoaded, useStore } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { CopyButton } from "../primitives/copy-button.tsx";
import { useWorkbench } from "../workbench.ts";
import { CodeLines } from "./code-block.tsx";
import type { DiagramRequest, Picture } from "./diagram-worker.ts";
import { DrawingWorker } from "./drawing-worker.ts";
import "./diagram.css";

type Look = Omit<DiagramRequest, "source">;

const worker = new DrawingWorker<DiagramRequest, Picture>(
  () => new Worker(new URL("./diagram-worker.ts", import.meta.url), { type: "module" }),
);

/** An image cannot read the page's tokens, so their values go into it. */
function lookIn(element: HTMLElement): Look {
  const probe = element.appendChild(document.createElement("span"));
  const valueOf = (colour: string): string => {
    probe.style.color = colour;
    return getComputedStyle(probe).color;
  };
  const colours = {
    text: valueOf("var(--text)"),
    ground: valueOf("var(--ground-sunken)"),
    fill: valueOf("var(--ground-raised)"),
    border: valueOf("var(--accent-resting)"),
    line: valueOf("var(--text-quiet)"),
  };
  const isDark = valueOf("light-dark(var(--text), var(--ground-sunken))") !== colours.text;
  probe.remove();
  return { colours, isDark };
}

/** As an image, a diagram can run no script, fetch nothing and style nothing outside itself. */
function PictureImage({ picture: { svg, width, height } }: { picture: Picture }): ReactNode {
  const [address, setAddress] = useState<string>();
  useEffect(() => {
    const made = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    // oxlint-disable-next-line react/set-state-in-effect -- The address lives exactly as long as this effect.
    setAddress(made);
    return () => URL.revokeObjectURL(made);
  }, [svg]);
  return <img src={address} width={width} height={height} alt="Mermaid diagram" />;
}

/** `streaming`: the block has not been closed yet, so its source would not parse. */
export default function Diagram({ source, streaming }: { source: string; streaming: boolean }): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const theme = useStore(useWorkbench().preferences.theme);
  const [look, setLook] = useState<Look>();
  const [showsSource, setShowsSource] = useState(false);
  const [isFullSize, setFullSize] = useState(false);
  useLayoutEffect(() => {
    const read = (): void => setLook(frame.current ? lookIn(frame.current) : undefined);
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    read();
    scheme.addEventListener("change", read);
    return () => scheme.removeEventListener("change", read);
  }, [theme]);

  const request = useMemo(() => (look && !streaming ? { source, ...look } : undefined), [look, source, streaming]);
  const known = useMemo(() => request && worker.known(request), [request]);
  const { value: answer } = useLoaded(useCallback(() => request && worker.draw(request), [request]));
  const { value: picture, problem } = known ?? answer ?? {};
  const failed = problem !== undefined;
  return (
    <div ref={frame} className="code-block diagram">
      <div className="code-head">
        <span className="cut grow">mermaid</span>
        {picture && !showsSource && (
          <Button
            icon={isFullSize ? Minimize2 : Maximize2}
            label={isFullSize ? "Fit to width" : "Show at full size"}
            onClick={() => setFullSize(!isFullSize)}
          />
        )}
        {!failed && (
          <Button
            icon={showsSource ? Workflow : Code}
            label={showsSource ? "Show diagram" : "Show source"}
            onClick={() => setShowsSource(!showsSource)}
          />
        )}
        <CopyButton text={source} label="Copy code" />
      </div>
      {showsSource || failed ? (
        <CodeLines code={source} language="mermaid" />
      ) : (
        <div className="diagram-picture" tabIndex={0} data-full-size={isFullSize || undefined}>
          {picture ? <PictureImage picture={picture} /> : <p>Rendering the diagram…</p>}
        </div>
      )}
      {failed && (
        <p className="diagram-problem">
          This diagram could not be rendered. {problem.split("\n", 1)[0]?.slice(0, 300)}
        </p>
      )}
    </div>
  );
}
