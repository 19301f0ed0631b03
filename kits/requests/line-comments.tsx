import { type ReactNode, useEffect } from "react";
import { useStore } from "tau/kit/view";
import type { LineNote, LineNoteProps } from "../review/protocol.ts";
import { Conversation, useConversations } from "./conversation.tsx";
import { type Request, STATUS } from "./protocol.ts";
import { known } from "./state.ts";

function Offered({ thread, cwd, offer, request }: LineNoteProps & { request: Request }): ReactNode {
  const { conversations } = useConversations(cwd, request);
  const { number } = request;
  useEffect(() => {
    const notes = conversations?.flatMap((comments): LineNote[] => {
      const { id, place, resolved } = comments[0] ?? {};
      if (!id || place?.line === undefined || resolved) return [];
      const content = <Conversation subject={{ thread, cwd, number }} comments={comments} onLine />;
      return [{ ...place, line: place.line, key: id, content }];
    });
    offer(STATUS, notes ?? []);
    return () => offer(STATUS, []);
  }, [conversations, thread, cwd, number, offer]);
  return null;
}

/** Puts the open request's unresolved comments under their lines in Review. */
export default function LineComments(props: LineNoteProps): ReactNode {
  const request = useStore(known.current.statuses, (all) => all.get(props.cwd)?.request);
  return (request?.state === "open" || request?.state === "draft") && <Offered {...props} request={request} />;
}
