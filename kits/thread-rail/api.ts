// What other kits' views use to show a thread's state as its row does, and to know whether the user is looking.
export { followPresence, threadInView } from "./presence.ts";
export { Elapsed, ThreadState } from "./thread-state.tsx";
