import { useLayoutEffect, useState } from "react";
import type { Section } from "../../machines/client/search/palette-results.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { useWorkbench } from "../workbench.ts";
import type { PaletteMenu, PaletteRow } from "./slots.ts";

interface Answer {
  readonly query: string;
  readonly rows: readonly PaletteRow[];
  readonly error?: string;
}

/** Queries each source. Its old rows stay until new ones arrive, and a slow or failing source blocks no other. */
export function useSections(
  sources: readonly PaletteMenu[],
  query: string,
  /** Asks again when this changes. */
  revision: unknown,
): { sections: (Section<PaletteRow> & { pending: boolean })[]; errors: string[] } {
  const workbench = useWorkbench();
  const [answers, setAnswers] = useState<ReadonlyMap<PaletteMenu, Answer>>(new Map());
  useLayoutEffect(() => {
    const asking = new AbortController();
    for (const source of sources) {
      const answer = (rows: readonly PaletteRow[], error?: string): unknown =>
        asking.signal.aborted || setAnswers((earlier) => new Map(earlier).set(source, { query, rows, error }));
      Promise.try(() => source.rows(workbench, query.trim(), asking.signal)).then(answer, (error: unknown) =>
        answer([], `${source.title}: ${messageOf(error)}`),
      );
    }
    return () => asking.abort();
  }, [workbench, sources, query, revision]);
  return {
    sections: sources.map((source) => {
      const answer = answers.get(source);
      return { title: source.title, rows: answer?.rows ?? [], pending: answer?.query !== query };
    }),
    errors: sources.flatMap((source) => answers.get(source)?.error ?? []),
  };
}
