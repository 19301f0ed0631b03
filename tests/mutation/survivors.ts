import type { Reasons } from "./score.ts";

const SAFE_ACCESS = "The value is always there when this runs, so `?.` or the check only satisfies the type checker.";
const SAVES_WORK = "The code only saves time or memory, and the result is the same without it.";
const EXTRA_ELEMENT = "A list starts with an extra element, which is overwritten or matches nothing.";

/** For each area, the mutants that no test catches. They count against the figure of `npm run mutate -- effects`. */
export const SURVIVORS: Readonly<Record<string, Reasons>> = {
  link: {
    [SAFE_ACCESS]: [
      "electron-port.ts: closed?.()",
      "feed.ts: this.#recent.shift()?.bytes",
      "memory.ts: listeners[1 - own]?.received",
      "memory.ts: listener?.closed()",
      "requester.ts: signal?.reason",
      "requester.ts: watcher?.path",
      'requester.ts: this.#link?.post({ is: "unwatch", watch: frame.watch })',
      "responder.ts: handlers[frame.type]?.(",
      "subscription.ts: membership?.post(",
    ],
    [SAVES_WORK]: [
      "electron-port.ts: packet.byteLength === packet.buffer.byteLength",
      'feed.ts: typeof value !== "object"',
      "feed.ts: sizeOf(part, limit - size)",
      "feed.ts: if (this.#replayLength > 0)",
      "link.ts: if (this.#releasing) return",
      "link.ts: this.#releasing = true",
      "stream.ts: if (buffered < needed) return",
      "stream.ts: stream.cork()",
      "watcher-group.ts: this.#latest = undefined",
    ],
    [EXTRA_ELEMENT]: ["memory.ts: const listeners"],
    "The byte at the boundary is an empty map, list or text, or nil, which both branches skip alike.": [
      "codec.ts: head < 0x80",
      "codec.ts: head < 0x90",
      "codec.ts: head < 0xa0",
      "codec.ts: head < 0xc0",
    ],
    "`skipValues` gives variable map sizes too, and the check of the limits refuses the extensions that the decoder's options turn off.":
      ["codec.ts: const packing", "codec.ts: const unpackr"],
    "Closing a second time does nothing more.": [
      "electron-port.ts: if (open) end.post(null)",
      "memory.ts: if (!open) return",
      'node-socket.ts: socket.on("error"',
      "stream.ts: stream.end(() => stream.destroy())",
    ],
    "Node's ports, which stand in for the page's, start by themselves.": ["electron-port.ts: port.start()"],
  },

  store: {
    [SAFE_ACCESS]: [
      "ledger.ts: ?.position ?? 0",
      "ledger.ts: if (prompt) this.#update(",
      "transcripts.ts: ?.last ?? 0",
      "transcripts.ts: items.at(-1)?.entry",
      "transcripts.ts: ?.count ?? 0",
    ],
    "The statement that the check spares would change no row, or a later one overwrites it.": [
      "ledger.ts: if (prompt !== undefined) this.#send(prompt)",
      "ledger.ts: if (runsOn) this.#placeAll(",
      "ledger.ts: if (this.record().turnMark === null) this.#continue(",
    ],
    [SAVES_WORK]: ["thread-table.ts: WHERE added_folders != '[]'"],
    "`#front` has only waiting prompts.": ["ledger.ts: this.#front().includes(prompt)"],
    "Without `min`, SQLite reads the first row of the index, which is the same.": ['ledger.ts: end("min")'],
    "Each write that needs the earlier queue reads it before its first statement in any case.": [
      "ledger.ts:   this.queue();",
    ],
    "No thread has this time, so the id beside it is never compared.": ["thread-table.ts: Number.MAX_SAFE_INTEGER"],
  },

  jobs: {
    [SAFE_ACCESS]: ["job.ts: if (!this.#planned) throw", 'job.ts: if (typeof this.#source === "function")'],
    [SAVES_WORK]: ["jobs.ts: this.#postponed.size > 0", "jobs.ts: this.#postponed.delete(id)"],
    [EXTRA_ELEMENT]: ["jobs.ts: readonly #kinds", "locks.ts: const earlier"],
    "A new job's plan replaces this value before anything reads it.": ['job.ts: if (typeof source !== "function")'],
    "No path is within a missing folder.": ["locks.ts: checkout !== undefined && isWithin("],
    "Not tested: a reason that ends in white space, and an error in the job's actor itself.": [
      "job.ts: .trim()",
      "jobs.ts: job.abandon(error as Error)",
    ],
  },

  threads: {
    [SAFE_ACCESS]: [
      "backend.ts: this.#session?.run(",
      "backend.ts: this.#session?.steer(",
      "backend.ts: this.#session?.stop()",
      "backend.ts: this.#session?.close()",
      "backend.ts: this.#session?.prepare(",
      "backend.ts: deps.viewerOf(event.thread, true)?.",
      'handlers.ts: parent = ""',
      "thread.ts: outcome?.resetsAt ?? 0",
      "viewer.ts: this.#mark !== undefined && mark",
    ],
    [SAVES_WORK]: [
      'backend.ts: some(({ state }) => state !== "sent")',
      "backend.ts: if (runtime.sharing) this.#attempt(",
      "handlers.ts: if (checking) await",
      "relayed-questions.ts: this.#open.clear()",
      "thread.ts: context.phase === viewer.view.info.phase",
      "tool-calls.ts: this.#open.delete(id)",
      "turn.ts: if (runtime.followOutside)",
      "turn.ts: turnMark === null ? new Set()",
      "viewer.ts: this.#shownPrompts.clear()",
      'viewer.ts: state !== "sent" || !this.#shownPrompts',
    ],
    "Only the Inspector shows the name of a job in the lifecycle queue.": [
      'handlers.ts: alone("go-to"',
      'handlers.ts: job("rename"',
      'handlers.ts: job("fork"',
      'handlers.ts: alone("position"',
      'handlers.ts: alone("go-on"',
      'handlers.ts: alone("repair"',
      'handlers.ts: alone("trash"',
      "lifecycle-queue.ts: ++this.#added",
      'thread.ts: this.lifecycle.run("notice"',
    ],
    "The error is caught at once, or only its message is used.": [
      "handlers.ts: backend.session?.rename(title)",
      'thread.ts: new Refusal("busy", "The thread is working.")',
      "turn.ts: deps.kits.beginTurn?.(",
    ],
    "The view is refreshed again before a watcher can see the difference.": [
      "thread.ts: this.viewer.refresh()",
      "thread.ts: this.changedOutside({ force: true })",
      "viewer.ts: #queue: readonly QueuedPrompt[] = []",
      "viewer.ts: this.#source.info(this.#fromRuntime, false)",
      "viewer.ts: this.refresh()",
    ],
    "The only caller always passes this option.": ["run-slots.ts: { first = false }"],
    "Not tested here: a command or an event that meets an actor in the moment in which it stops.": [
      'lifecycle-queue.ts: status === "active"',
      'thread.ts: status !== "active"',
      "turn.ts: signal.throwIfAborted()",
      "turn.ts: if (!prompt) throw",
      "until.ts: if (!hasEnded())",
    ],
    "Not tested here: a worktree's project, which needs a home folder, and four rare cases.": [
      "thread.ts: project !== cwd",
      "handlers.ts: backend.session?.answer(",
      "thread.ts: items.at(-1)?.text",
      "thread.ts: this.#turnStartedAt = cutShort",
      "thread.ts: this.ledger.record().trashedAt === null",
    ],
  },
};
