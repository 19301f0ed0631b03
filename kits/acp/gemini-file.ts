import { messageOf } from "tau/kit";
import { readSmallFile } from "tau/kit/host";

/** The text of one of the user's Gemini files. One that is not there reads as empty. */
export function readGeminiFile(path: string): string {
  try {
    return new TextDecoder().decode(readSmallFile(path));
  } catch (error) {
    throw new Error(`${path} cannot be read: ${messageOf(error)}.`, { cause: error });
  }
}
