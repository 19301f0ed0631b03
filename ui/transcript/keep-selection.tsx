import { Component, type ReactNode } from "react";

type Ends = [anchor: Node, anchorOffset: number, focus: Node, focusOffset: number];

function lengthOf(node: Node): number {
  return node instanceof Text ? node.length : node.childNodes.length;
}

/** React replaces a text node's whole value as it grows, which collapses a selection inside it. This puts it back. */
export class KeepSelection extends Component<{ children: ReactNode }> {
  override getSnapshotBeforeUpdate(): Ends | null {
    const selection = getSelection();
    if (!selection?.anchorNode || !selection.focusNode || selection.isCollapsed) return null;
    return [selection.anchorNode, selection.anchorOffset, selection.focusNode, selection.focusOffset];
  }

  override componentDidUpdate(_props: unknown, _state: unknown, ends: Ends | null): void {
    const selection = getSelection();
    if (!ends || !selection) return;
    const [anchor, anchorOffset, focus, focusOffset] = ends;
    const intact =
      anchor.isConnected && focus.isConnected && anchorOffset <= lengthOf(anchor) && focusOffset <= lengthOf(focus);
    if (intact && (selection.anchorOffset !== anchorOffset || selection.focusOffset !== focusOffset))
      selection.setBaseAndExtent(...ends);
  }

  override render(): ReactNode {
    return this.props.children;
  }
}
