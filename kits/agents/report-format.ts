// A report as text: written for a model, and read back for the transcript.

/** The ids of the prompts that carry reports start with this. */
export const REPORT_PROMPT = "report-";

/** `agent` contains no quotes. The body cannot imitate another agent's report. */
export function wrapReport(agent: string, status: string, body: string): string {
  return `<report agent="${agent}" status="${status}">\n${body.replaceAll(/<(?=\/?report\b)/gi, "&lt;")}\n</report>`;
}

export function reportsIn(text: string): { agent: string; status: string; body: string }[] {
  const found = text.matchAll(/<report agent="([^"]*)" status="(\w+)">\n(.*?)\n<\/report>/gs);
  return Array.from(found, ([, agent = "", status = "", body = ""]) => ({ agent, status, body }));
}
