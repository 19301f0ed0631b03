// The command and the host. Each file costs a start about a millisecond, so there are three.
import { forNode } from "./for-node.ts";

export default forNode(
  ["tau"],
  [
    { name: "cli", test: /actors\/main\/cli\.ts$/, priority: 3 },
    { name: "commands", test: /actors\/cli\/all-commands\.ts$/, priority: 2 },
    { name: "host", test: /actors\/(main\/host|kit\/host-api)\.ts$/, priority: 1 },
  ],
);
