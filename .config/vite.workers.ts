// The command's first file, and the other processes. They are built apart from the host, so that none of them loads its large files.
import { forNode } from "./for-node.ts";

export default forNode(["tau", "pi-worker", "pi-bridge", "indexer", "store-worker", "reaper", "kit-process", "window"]);
