import { memo, type ReactNode, startTransition, useEffect, useEffectEvent, useId, useRef, useState } from "react";
import { CopyButton } from "../primitives/copy-button.tsx";
import { type Coloured, highlight } from "./highlight.ts";

const CHUNK_LINES = 40;
/** A chunk is coloured once it has been in view this long, and as often while it streams. */
const COLOUR_DELAY_MS = 100;

function chunksOf(code: string): string[] {
  const lines = code.split("\n");
  return Array.from({ length: Math.ceil(lines.length / CHUNK_LINES) }, (_, chunk) =>
    lines.slice(chunk * CHUNK_LINES, (chunk + 1) * CHUNK_LINES).join("\n"),
  );
}

function holdsSelection(element: Element): boolean {
  const selection = getSelection();
  return selection?.type === "Range" && selection.containsNode(element, true);
}

interface ChunkProps {
  block: string;
  language: string;
  chunks: readonly string[];
  index: number;
}

/** Some lines of code: plain at once, and coloured while they are on screen. */
function Lines({ block, language, chunks, index }: ChunkProps): ReactNode {
  const text = chunks[index] ?? "";
  const element = useRef<HTMLElement>(null);
  const [inView, setInView] = useState(false);
  const [painted, setPainted] = useState<{ text: string; parts: ReactNode[] }>();
  const stale = inView && language !== "" && painted?.text !== text;

  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setInView(entries.at(-1)?.isIntersecting ?? false));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  const paint = useEffectEvent(async (): Promise<void> => {
    const coloured: Coloured[] = (await highlight({ block, language, chunks: chunks.slice(0, index + 1) })) ?? [
      [text, "plain"],
    ];
    // New elements would drop the reader's selection.
    if (!element.current || holdsSelection(element.current)) return;
    const parts = coloured.map(([part, kind], at) =>
      kind === "plain" ? (
        part
      ) : (
        <span key={at} className={`syntax-${kind}`}>
          {part}
        </span>
      ),
    );
    startTransition(() => setPainted({ text, parts }));
  });
  useEffect(() => {
    const timer = stale ? setTimeout(() => void paint(), COLOUR_DELAY_MS) : undefined;
    return () => clearTimeout(timer);
  }, [stale, painted]);

  const usable = painted && text.startsWith(painted.text) ? painted : undefined;
  return (
    <code ref={element} className="code-chunk">
      {usable?.parts}
      {`${text.slice(usable?.text.length ?? 0)}\n`}
    </code>
  );
}

const Chunk = memo(
  Lines,
  (before, after) => before.language === after.language && before.chunks[before.index] === after.chunks[after.index],
);

/** In chunks, so that a long block that streams lays out only its last lines again. */
export function CodeLines({ code, language }: { code: string; language: string }): ReactNode {
  const block = useId();
  const chunks = chunksOf(code);
  return (
    <pre tabIndex={0}>
      {chunks.map((_, index) => (
        <Chunk key={index} block={block} language={language} chunks={chunks} index={index} />
      ))}
    </pre>
  );
}

export function CodeBlock({ code, language }: { code: string; language: string }): ReactNode {
  return (
    <div className="code-block">
      <div className="code-head">
        <span className="cut grow">{language}</span>
        <CopyButton text={code} label="Copy code" />
      </div>
      <CodeLines code={code} language={language} />
    </div>
  );
}
