import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { Button, useStore, useWorkbench } from "tau/kit/view";
import { stateOf } from "./kept.ts";
import type { RowOf } from "./rows.ts";

/** Each keystroke is stored, so there is nothing to save. `leave` returns the focus to the diff. */
export function CommentRow({ row: { key, line }, leave }: { row: RowOf<"comment">; leave: () => void }): ReactNode {
  const { toast } = useWorkbench();
  const { comments } = stateOf(useWorkbench());
  const comment = useStore(comments, (all) => all.get(key));
  if (!comment) return null;
  const { path, removed, code, text } = comment;
  const number = line?.new ?? line?.old ?? comment.number;
  const remove = (): void => {
    leave();
    comments.put(key, undefined);
    if (text.trim()) toast("Comment deleted", { action: { label: "Undo", run: () => comments.put(key, comment) } });
  };
  const finish = text.trim() ? leave : remove;
  return (
    <div className="review-comment">
      {!line && (
        <p className="cut">
          {path}:{number} <span>{code}</span>
        </p>
      )}
      <textarea
        className="field"
        aria-label={`Comment on ${removed ? "removed " : ""}line ${number} of ${path}`}
        placeholder="What should the agent change here?"
        data-stop
        // This sets the height only in a browser without `field-sizing`.
        rows={Math.max(2, text.split("\n").length)}
        value={text}
        onChange={({ target }) => comments.put(key, { ...comment, text: target.value })}
        onKeyDown={(event) => {
          const done = event.key === "Escape" || (event.key === "Enter" && (event.metaKey || event.ctrlKey));
          if (!done || event.nativeEvent.isComposing) return;
          event.preventDefault();
          finish();
        }}
      />
      <output className="caption">{text.trim() ? `Line ${number} · Saved, not sent yet` : `Line ${number}`}</output>
      {/* Safari does not focus a button, so without `preventDefault` this one would be hidden before its click. */}
      <Button className="review-done" onMouseDown={(event) => event.preventDefault()} onClick={finish}>
        Done
      </Button>
      <Button icon={Trash2} label="Delete the comment" onClick={remove} />
    </div>
  );
}
