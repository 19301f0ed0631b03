import { threads } from "tau/kit";

export const threadId = threads.protocol.messages.start.shape.id;
