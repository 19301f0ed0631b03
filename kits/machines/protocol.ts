/** The kind of tab that shows a remote host's thread. Its parameters are `machine` and `thread`, both ids. */
export const THREAD_TAB = "machines.thread";
