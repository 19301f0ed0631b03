// What other bundled kits may use of Codex.
export { Rpc as CodexRpc } from "./rpc.ts";
