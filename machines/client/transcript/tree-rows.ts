import type { TreeNode } from "../../protocol/thread.ts";

export interface TreeRow extends TreeNode {
  /** How many forks lie above it. A conversation without any stays flat. */
  readonly depth: number;
  /** It begins one of several branches. */
  readonly branches: boolean;
}

/** Lays a tree out depth first, older branches before newer ones. */
export function treeRows(nodes: readonly TreeNode[]): TreeRow[] {
  const children = Map.groupBy(nodes, (node) => node.parent);
  const rowsUnder = (parent: string | null, depth: number): TreeRow[] => {
    const siblings = children.get(parent) ?? [];
    const branches = siblings.length > 1;
    return siblings.map((node) => ({ ...node, branches, depth: depth + Number(branches) })).toReversed();
  };
  const rows: TreeRow[] = [];
  // This uses a stack instead of recursion, because a thread's tree is as deep as the thread is long.
  const stack = rowsUnder(null, 0);
  for (let row = stack.pop(); row; row = stack.pop()) {
    rows.push(row);
    stack.push(...rowsUnder(row.entry, row.depth));
  }
  return rows;
}
