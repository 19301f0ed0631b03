import { actors, type HostPart, jobKinds, observers, serve } from "tau/kit/host";
import { landings } from "./protocol.ts";
import { Queue } from "./queue.ts";

export default (async (host) => {
  const queue = new Queue(host);
  await queue.resume();
  const served = serve(
    landings.protocol,
    {
      preview: ({ threads }) => queue.preview(threads),
      land: ({ threads, check }, { id }) => queue.land(threads, check, id),
      undo: ({ id, skipsCheck }, command) => queue.undo(id, skipsCheck, command.id),
      retry: ({ id }, command) => queue.retry(id, command.id),
      cancel: ({ id }) => queue.cancel(id),
    },
    queue.feed,
  );
  return [
    actors.of(() => served),
    jobKinds.of(() => queue.jobs),
    observers.of(async (observed) => {
      if (observed.type === "stop-asked") await queue.stopThread(observed.thread);
      if (observed.type === "thread-deleted") await queue.eraseThread(observed.thread);
    }),
  ];
}) satisfies HostPart;
