// What goes before a prompt when the agent has missed part of its thread.

const INTRODUCTION =
  "This is Tau's record of the conversation so far, or of its last part. You may have lost some or all of it. Do not answer it: the user's new message follows.";

export function recordPrefix(record: string): string {
  return `${INTRODUCTION}\n\n<record>\n${record}\n</record>\n\n`;
}

/** The user's own words in a prompt that the agent has stored. Of a text that is cut inside the record, nothing is left. */
export function withoutRecord(prompt: string): string {
  if (!prompt.startsWith(INTRODUCTION.slice(0, 60))) return prompt;
  const end = prompt.lastIndexOf("\n</record>\n");
  return end < 0 ? "" : prompt.slice(end + "\n</record>\n".length).trimStart();
}
