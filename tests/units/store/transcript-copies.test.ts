import { expect, test } from "vitest";
import { Transcript } from "../../../actors/host/store/transcripts.ts";
import { memoryStore } from "../../support/memory-store.ts";

const image = (name: string) => ({ mime: "image/png", data: btoa(name) });
const forkPoint = (at: string) => ({ conversation: "c", at });

/** The threads `t` and `other`, each with facts and three items. Each item has an image and a whole text. */
function twoTranscripts() {
  const { database, addThread } = memoryStore();
  const [transcript, other] = ["t", "other"].map((thread) => {
    addThread(thread, { runtime: "agent" });
    const made = new Transcript(database, thread);
    made.note({ model: thread });
    for (const name of ["one", "two", "three"]) {
      made.putImage(name, image(name));
      made.put({ kind: "user", at: 0, text: `${thread} ${name}`, images: [name], ...made.next() }, `All of ${name}`);
    }
    return made;
  });
  const imagesOf = (thread: string) =>
    database.all("SELECT name FROM transcript_images WHERE thread = ? ORDER BY name", thread).map(({ name }) => name);
  return { transcript, other, imagesOf };
}
const texts = (transcript: Transcript) => transcript.after(0).map(({ text }) => text);

test("an item's whole text and images are read back in the form in which they were stored", () => {
  const { transcript } = twoTranscripts();
  expect(transcript.contentOf(transcript.after(1)[0])).toEqual({ whole: "All of two", images: [image("two")] });
  const plain = { kind: "user", at: 0, text: "", ...transcript.next() } as const;
  expect(transcript.contentOf(plain)).toEqual({ images: [] });
  transcript.put(plain);
  expect(transcript.contentOf(plain)).toEqual({ images: [] });
});

test("removing the later items takes their images, and nothing of another thread", () => {
  const { transcript, other, imagesOf } = twoTranscripts();
  transcript.removeAfter(1);
  expect([texts(transcript), imagesOf("t")]).toEqual([["t one"], ["one"]]);
  expect([other.end, imagesOf("other").length]).toEqual([3, 3]);
});

test("a copy has the items up to a number with their content, and replaces what its thread had", () => {
  const { transcript, other, imagesOf } = twoTranscripts();
  transcript.copyTo("other", 2);
  expect([texts(other), imagesOf("other"), other.facts]).toEqual([["t one", "t two"], ["one", "two"], {}]);
  expect(other.contentOf(other.after(1)[0])).toEqual({ whole: "All of two", images: [image("two")] });
  expect([transcript.end, imagesOf("t").length, transcript.facts]).toEqual([3, 3, { model: "t" }]);
});

test("a fork starts at the last fork point that the agent has not forgotten", () => {
  const { transcript } = twoTranscripts();
  const startOf = (number: number) => [transcript.forkedAt(number).fork, transcript.forkedAt(number).told];
  expect(startOf(3)).toEqual([undefined, 0]);
  for (const number of [1, 3]) transcript.setForkPoint(number, forkPoint(`at ${number}`));
  expect([startOf(2), startOf(3)]).toEqual([
    [forkPoint("at 1"), 1],
    [forkPoint("at 3"), 3],
  ]);
  transcript.setForgotten([2, 3], true);
  expect([startOf(3), transcript.forgottenBefore(3)]).toEqual([[forkPoint("at 1"), 1], [2]]);
});

test("a fork keeps nothing of the earlier conversation's state", () => {
  const { transcript } = twoTranscripts();
  transcript.note({ conversation: "c", lost: true, totals: {}, imported: true, todos: [], told: 3 });
  transcript.note(transcript.forkedAt(3));
  expect(transcript.facts).toEqual({ model: "t", told: 0 });
});

test("dropping the later fork points keeps the earlier ones", () => {
  const { transcript } = twoTranscripts();
  for (const number of [1, 2, 3]) transcript.setForkPoint(number, forkPoint(`at ${number}`));
  transcript.dropForkPointsAfter(2);
  expect(transcript.after(0).map((item) => item.forkPoint?.at)).toEqual(["at 1", "at 2", undefined]);
});

test("each edited or written file counts once, and only if the call succeeded", () => {
  const { transcript } = twoTranscripts();
  for (const call of ["edit a done", "write a done", "write b done", "read c done", "edit d failed"]) {
    const [action, subject, status] = call.split(" ");
    transcript.put({ kind: "tool", at: 0, text: "", action, subject, status, ...transcript.next() } as never);
  }
  expect(transcript.changedFiles).toBe(2);
});
