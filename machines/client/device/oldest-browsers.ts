/** The oldest browsers that run the page. It is built for these, and an older one is told to update. */
export const OLDEST_BROWSERS = { chrome: "136", firefox: "140", safari: "18.4" } as const;
