import { useMemo, useState } from "react";
import { useWorkbench } from "tau/kit/view";
import type { ShownFile } from "./comments.ts";
import { expanded, type Expansion, type Gap } from "./context-lines.ts";
import { blobsOf, type DiffOrigin, fetchBlob, linesIn } from "./versions.ts";

/** The old version stays the same while an agent edits the file, so what has been revealed stays too. */
const keyOf = (file: ShownFile): string => `${file.key} ${blobsOf(file).old}`;

/** Returns the files with the unchanged lines that the user has asked for, and the function that reveals more. */
export function useExpansion(
  files: readonly ShownFile[],
  origin: DiffOrigin,
): [files: readonly ShownFile[], reveal: (file: ShownFile, gap: Gap) => Promise<void>] {
  const { peer } = useWorkbench();
  const [expansions, setExpansions] = useState<ReadonlyMap<string, Expansion>>(new Map());
  const shown = useMemo(() => {
    if (expansions.size === 0) return files;
    return files.map((file) => {
      const expansion = expansions.get(keyOf(file));
      return expansion ? expanded(file, expansion) : file;
    });
  }, [files, expansions]);
  const fetchLines = async (file: ShownFile): Promise<string[]> => {
    const { old } = blobsOf(file);
    const bytes = old && (await fetchBlob(peer, origin, old));
    if (!bytes) throw new Error(`Git no longer has this version of ${file.path}.`);
    return linesIn(bytes);
  };
  const reveal = async (file: ShownFile, { first, last }: Gap): Promise<void> => {
    const key = keyOf(file);
    const lines = expansions.get(key)?.lines ?? (await fetchLines(file));
    setExpansions((all) => {
      const revealed = new Set(all.get(key)?.revealed);
      for (let number = first; number <= Math.min(last, lines.length); number++) revealed.add(number);
      return new Map(all).set(key, { lines, revealed });
    });
  };
  return [shown, reveal];
}
