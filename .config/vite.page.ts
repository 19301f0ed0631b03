import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin, type Rolldown } from "vite";
import { OLDEST_BROWSERS } from "../machines/client/device/oldest-browsers.ts";
import { browserCheck } from "./browser-check.ts";
import { alias, inRoot } from "./paths.ts";
import { apiByModule, cjkOnFirstUse, iconByIcon, lexerOnly, plainIcons } from "./slimming.ts";

const KIT_VIEWS = "bundled-views";

const ALWAYS_LOADED = new RegExp(`/(index|workbench|rolldown-runtime|(for-)?${KIT_VIEWS})-[\\w-]{8}\\.js$`);

const PRELOADS: [RegExp, Record<string, string>][] = [
  [/\/(workbench|rolldown-runtime)-.*\.js$/, { rel: "modulepreload" }],
  // The bundled kits run only once the host says so, but are fetched and compiled beside the page.
  [new RegExp(`${KIT_VIEWS}.*\\.js$`), { rel: "modulepreload" }],
  [new RegExp(`${KIT_VIEWS}.*\\.css$`), { rel: "preload", as: "style" }],
  // Else the first frame is laid out twice.
  [/figtree-latin-wght-normal/, { rel: "preload", as: "font" }],
];

const preloading: Plugin = {
  name: "preloading",
  transformIndexHtml: (_, { bundle = {} }) =>
    PRELOADS.flatMap(([pattern, attrs]) =>
      Object.keys(bundle)
        .filter((file) => pattern.test(file))
        .map((file) => ({ tag: "link", attrs: { ...attrs, crossorigin: true, href: `/${file}` }, injectTo: "head" })),
    ),
};

/** What the bundled views need from outside `kits/` is a file apart, so that core can use it without running them. */
function viewsChunk(id: string, graph: Rolldown.ChunkingContext): string | null {
  const importers = new Set([id]);
  for (const known of importers) for (const next of graph.getModuleInfo(known)?.importers ?? []) importers.add(next);
  if (!importers.values().some((known) => known.includes(KIT_VIEWS))) return null;
  return id.startsWith(inRoot("kits")) || id.includes(KIT_VIEWS) ? KIT_VIEWS : `for-${KIT_VIEWS}`;
}

export default defineConfig({
  root: inRoot("actors/main"),
  cacheDir: inRoot(".cache/vite"),
  logLevel: "warn",
  plugins: [react(), preloading, browserCheck, lexerOnly, cjkOnFirstUse, iconByIcon, plainIcons, apiByModule],
  // index.html names files from the project's root.
  resolve: { alias: [...alias, { find: /^\/(ui|actors)\//, replacement: `${inRoot("$1")}/` }] },
  worker: { format: "es" },
  build: {
    outDir: inRoot("dist/page"),
    // This is also the target for CSS. An older one would turn `light-dark()` into something that ignores the theme switch.
    target: [...Object.entries(OLDEST_BROWSERS).map((entry) => entry.join("")), `ios${OLDEST_BROWSERS.safari}`],
    modulePreload: {
      polyfill: false,
      // Each dynamic import lists the files that it needs, and these are always there by then.
      resolveDependencies: (_, files, { hostType }) =>
        hostType === "js" ? files.filter((file) => !ALWAYS_LOADED.test(file)) : files,
    },
    // The CSP allows no `data:` addresses.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      input: { index: inRoot("actors/main/index.html"), "service-worker": inRoot("actors/main/service-worker.ts") },
      output: {
        // A service worker serves only what lies beside it, and keeps its name from build to build.
        entryFileNames: ({ name }) => (name === "service-worker" ? "[name].js" : "assets/[name]-[hash].js"),
        codeSplitting: {
          groups: [
            { name: "index", test: /index\.html$/, priority: 3 },
            { name: "workbench", test: /page-workbench\.tsx$/, priority: 2 },
            { name: viewsChunk, debugName: KIT_VIEWS, includeDependenciesRecursively: false, priority: 1 },
          ],
        },
      },
    },
  },
});
