import type { Plugin, UserConfig } from "vite";
import { inRoot } from "./paths.ts";
import page from "./vite.page.ts";

export const MOBILE_PAGE = inRoot(".cache/mobile/page");

/** The page's build with the app's entry. Its files are on the device, so nothing is preloaded or merged into one. */
export default {
  ...page,
  root: inRoot("actors/main/mobile"),
  plugins: page.plugins?.filter((plugin) => (plugin as Plugin).name !== "preloading"),
  build: {
    ...page.build,
    outDir: MOBILE_PAGE,
    emptyOutDir: true,
    modulePreload: { polyfill: false },
    rolldownOptions: { checks: { ineffectiveDynamicImport: false } },
  },
} satisfies UserConfig;
