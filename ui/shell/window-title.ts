import { useEffect } from "react";
import { useSlot } from "../hooks.ts";
import { pages } from "../slots.ts";

/** Names the window or the browser's tab. The name starts with how many things wait for the user, if any do. */
export function useWindowTitle(title: string): void {
  const listed = useSlot(pages);
  useEffect(() => {
    const counts = listed.flatMap(({ count }) => count ?? []);
    const write = (): void => {
      const total = counts.reduce((sum, { current }) => sum + current, 0);
      document.title = total > 0 ? `(${total}) ${title}` : title;
    };
    write();
    const stops = counts.map((count) => count.subscribe(write));
    return () => stops.forEach((stop) => stop());
  }, [listed, title]);
}
