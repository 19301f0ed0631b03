import type { Connection } from "../client/connection.ts";

/** Sleep or a network change can kill a socket without closing it, so the link is tested after each. */
export function catchUpOnReturn(connection: Connection["actor"]): void {
  const returned = (): unknown => document.hidden || connection.send({ type: "returned" });
  for (const event of ["visibilitychange", "online", "offline"]) addEventListener(event, returned);
  addEventListener("pageshow", ({ persisted }) => persisted && returned());
}

/** The loader asks for a part's stylesheet only once, so one that failed is asked for again when the link is back. */
export function refetchFailedStyles(connection: Connection["actor"]): void {
  const failed = new Set<HTMLLinkElement>();
  const note = ({ target }: Event): unknown =>
    target instanceof HTMLLinkElement && target.rel === "stylesheet" && failed.add(target);
  addEventListener("error", note, true);
  connection.subscribe((snapshot) => {
    if (!snapshot.matches({ linked: { online: "listening" } })) return;
    for (const link of failed) link.parentNode?.insertBefore(link, link.nextSibling);
    failed.clear();
  });
}
