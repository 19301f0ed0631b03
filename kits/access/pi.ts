import type { PiPart } from "tau/kit/pi";

export default ((pi) => {
  pi.events.on("tau:access", (access) => {
    // Pi searches through its shell unless these are on.
    if (access === "read-only" || access === "ask" || access === "edits")
      pi.setActiveTools([...new Set([...pi.getActiveTools(), "grep", "find", "ls"])]);
  });
}) satisfies PiPart;
