// The command and the host. They are CommonJS, since only that can be run from a compile cache of Tau's own.
import { childPi } from "./child-pi.ts";
import { forNode } from "./for-node.ts";

const config = forNode(["cli"], {
  format: "cjs",
  // As the source is, or a failed assignment would pass in silence.
  strict: true,
  dynamicImportInCjs: false,
  entryFileNames: "[name].cjs",
  chunkFileNames: "chunks/[name]-[hash].cjs",
  // Each file costs a start about a millisecond, so there are three.
  codeSplitting: {
    groups: [
      { name: "cli", test: /actors\/main\/cli\.ts$/, priority: 3 },
      { name: "commands", test: /actors\/(cli\/all-commands|main\/cli-kits)\.ts$/, priority: 2 },
      { name: "host", test: /actors\/(main\/host|kit\/host-api)\.ts$/, priority: 1 },
    ],
  },
});

export default { ...config, plugins: [config.plugins, childPi] };
