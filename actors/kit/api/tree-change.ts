export { FILE_MODES, isSameFile, reversed, treeChange as schema } from "../git/output.ts";
