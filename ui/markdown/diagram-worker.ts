import mermaid from "mermaid";
import { serveDrawings } from "./drawing-worker.ts";

/** The page parses and paints the picture itself. */
const MAX_SVG_LENGTH = 1_000_000;

export interface DiagramRequest {
  readonly source: string;
  readonly colours: Readonly<Record<"text" | "ground" | "fill" | "border" | "line", string>>;
  readonly isDark: boolean;
}

export interface Picture {
  readonly svg: string;
  readonly width: number;
  readonly height: number;
}

async function draw({
  source,
  colours: { text, ground, fill, border, line },
  isDark,
}: DiagramRequest): Promise<Picture> {
  const themeVariables = {
    fontSize: "14px",
    background: ground,
    textColor: text,
    lineColor: line,
    mainBkg: fill,
    nodeBorder: border,
    clusterBkg: ground,
    clusterBorder: border,
    edgeLabelBackground: ground,
    actorBkg: fill,
    actorBorder: border,
  };
  const config = { securityLevel: "strict", theme: isDark ? "dark" : "default", themeVariables } as const;
  const { svg, width, height } = await mermaid.render("diagram", source, { config });
  if (svg.length > MAX_SVG_LENGTH) throw new Error("It is too large.");
  return { svg, width, height };
}

serveDrawings(draw);
